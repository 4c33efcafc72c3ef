"""Files as streams of bytes or of text, plain or compressed by gzip or Zstandard."""

import io
from collections.abc import Iterator
from compression import gzip, zstd
from itertools import repeat
from pathlib import Path
from typing import IO, Any, TextIO, cast

import chardet

from seqcnn.model.errors import InputError

_BYTES_EXAMINED = 2**25
_LEAST_CONFIDENCE = 0.02
"""For a code page other than the commonest. A right guess from a few words gets 0.02 to 0.1."""
_ZSTANDARD = b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"
"""A frame, and the skippable one with which pzstd starts a file."""
_LIKELY_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp874", "cp932", "gb18030", "cp949", "big5hkscs", "mac-roman"),
    *(f"cp{page}" for page in range(1250, 1259)),
)


class NotText(InputError):
    pass


def open_bytes(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        signature = file.read(4)
    if signature.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.open(path))
    return cast(IO[bytes], zstd.open(path)) if signature in _ZSTANDARD else path.open("rb")


def first_bytes(path: Path, count: int) -> bytes:
    with open_bytes(path) as file:
        return file.read(count)


def open_text(path: Path, encoding: str, errors: str = "strict") -> TextIO:
    """Any line end ends a line, and is kept."""
    try:
        return io.TextIOWrapper(open_bytes(path), encoding, errors, newline="")
    except LookupError as error:
        raise InputError(
            f'"{encoding}" is not an encoding. Set corpus.encoding to one such as cp1252, or null.'
        ) from error


def detect_encoding(path: Path) -> str:
    """UTF-8, unless chardet has grounds for another. Bytes that do not fit are refused later."""
    start = first_bytes(path, _BYTES_EXAMINED + 1)
    options: Any = {"include_encodings": _LIKELY_ENCODINGS, "no_match_encoding": None}
    found = chardet.detect(start, max_bytes=_BYTES_EXAMINED, **options)
    encoding = (found["encoding"] or "ascii").lower()
    if encoding.startswith("utf"):
        return encoding
    is_blind = found["confidence"] < _LEAST_CONFIDENCE and encoding != "windows-1252"
    return "utf-8" if encoding == "ascii" or is_blind or _is_damaged_utf_8(start) else encoding


def _is_damaged_utf_8(content: bytes) -> bool:
    """One cut character makes chardet rule UTF-8 out, and name a code page with confidence."""
    whole = content.decode(errors="ignore")
    return len(whole) - len(whole.encode("ascii", "ignore")) >= len(content) - len(whole.encode())


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """Without byte-order marks, of which files that were joined have several."""
    try:
        with open_text(path, encoding) as file:
            yield from map(str.removeprefix, file, repeat("\ufeff"))
    except UnicodeError as error:
        with open_text(path, encoding, "replace") as file:
            line = next((n for n, text in enumerate(file, 1) if "\ufffd" in text), 1)
        raise NotText(
            f"{path}, line {line}, is not {encoding} text. Mend that line, or save the file as "
            "UTF-8, or set corpus.encoding to the one that it has."
        ) from error
