"""Files as streams of bytes or of text, plain or compressed by gzip or Zstandard."""

import io
from collections.abc import Iterator
from compression import gzip, zstd
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import IO, TextIO, cast

import chardet

from seqcnn.model.errors import InputError

_SAMPLE_LINES = 2000
_ZSTANDARD = b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"
"""A frame, and the skippable one with which pzstd starts a file."""
_LIKELY_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp874", "cp932", "gb18030", "cp949", "big5hkscs", "mac-roman"),
    *(f"cp{page}" for page in range(1250, 1259)),
)


def open_bytes(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        signature = file.read(4)
    if signature.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.open(path))
    return cast(IO[bytes], zstd.open(path)) if signature in _ZSTANDARD else path.open("rb")


def open_text(path: Path, encoding: str, errors: str = "strict") -> TextIO:
    """Any line end ends a line, and is kept."""
    try:
        return io.TextIOWrapper(open_bytes(path), encoding, errors, newline="")
    except LookupError as error:
        raise InputError(
            f'"{encoding}" is not an encoding. Set corpus.encoding to one such as cp1252, or null.'
        ) from error


def detect_encoding(path: Path) -> str:
    """From the start, and from the lines that are not plain ASCII, however late they come."""
    with open_bytes(path) as file:
        lines = chain(file.readlines(4096), filterfalse(bytes.isascii, file))
        sample = b"".join(islice(lines, _SAMPLE_LINES))
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_LIKELY_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{path} is not text. Save it as CSV, JSON Lines, Parquet or xlsx.")
    return found["encoding"]


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with open_text(path, encoding) as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file
    except UnicodeError as error:
        with open_text(path, encoding, "replace") as file:
            line = next((n for n, text in enumerate(file, 1) if "\ufffd" in text), 1)
        raise InputError(
            f"{path}, line {line}, is not {encoding} text. "
            "Save the file as UTF-8, or set corpus.encoding to the one that it has."
        ) from error
