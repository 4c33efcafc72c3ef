"""The files of a stored classifier, and their checksums. This module needs no torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from hashlib import sha256
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load

from seqcnn.model import format_1
from seqcnn.model.encoder import Encoder, Reading
from seqcnn.model.errors import InputError
from seqcnn.model.files import digest, read_json, write_arrays, write_json
from seqcnn.model.ngrams import Ngrams
from seqcnn.model.settings import NetworkSettings
from seqcnn.model.vocabulary import Vocabulary

FORMAT = 2
MANIFEST, WORDS, NGRAMS = "classifier.json", "words.json", "ngrams.safetensors"
NETWORK, LINEAR, CLASSIC = "network.safetensors", "linear.safetensors", "classic.safetensors"
FILES = WORDS, NGRAMS, NETWORK, LINEAR, CLASSIC, MANIFEST
"""All that a classifier of any kind may have."""
_DAMAGE = (
    *(FileNotFoundError, SafetensorError, ArithmeticError, AttributeError, LookupError),
    *(TypeError, ValueError, RuntimeError),
)


def complete(folder: Path, encoder: Encoder, description: dict[str, Any]) -> None:
    """Adds the encoder's files to those of the parts, and then the manifest."""
    # On one line, so that it has no line ends for git or a mail program to change.
    (folder / WORDS).write_text(json.dumps(encoder.vocabulary.words, ensure_ascii=False), "utf-8")
    if (ngrams := encoder.ngrams) is not None:
        write_arrays(folder / NGRAMS, {"keys": ngrams.keys, "idf": ngrams.idf})
    manifest = {
        "format": FORMAT,
        "reading": asdict(encoder.reading),
        "lowercase": encoder.vocabulary.lowercase,
        "longest_ngram": None if ngrams is None else ngrams.longest,
        "ngram_weighting": None if ngrams is None else ngrams.weighting,
        **description,
        "files": {path.name: digest(path) for path in sorted(folder.iterdir())},
    }
    write_json(folder / MANIFEST, manifest | {"checksum": _checksum(manifest)})


@dataclass(frozen=True)
class Stored:
    """A classifier's folder in today's format. Each file is checked as it is read."""

    folder: Path
    description: dict[str, Any]

    def reading(self) -> Reading:
        return Reading.from_json(self.description["reading"])

    def encoder(self) -> Encoder:
        description, ngrams = self.description, None
        if longest := description["longest_ngram"]:
            ngrams = Ngrams(
                longest, **self.arrays(NGRAMS), weighting=description["ngram_weighting"]
            )
        vocabulary = Vocabulary(json.loads(self._read(WORDS)), description["lowercase"])
        return Encoder(self.reading(), vocabulary, ngrams)

    def network_settings(self) -> NetworkSettings:
        """None comes from a default, which a later release may change."""
        stored = self.description["network"]["settings"]
        stored = stored | {"ngrams": tuple(stored["ngrams"])}
        return NetworkSettings(**{f.name: stored[f.name] for f in fields(NetworkSettings)})

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return load(self._read(name))

    def _read(self, name: str) -> bytes:
        content = (self.folder / name).read_bytes()
        if sha256(content).hexdigest() != self.description["files"][name]:
            raise ValueError(f"{name} does not match its checksum")
        return content


class _Format1(Stored):
    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        arrays = super().arrays(name)
        format_1.check_arrays(arrays, 1 + len(json.loads(self._read(WORDS))))
        return format_1.upgrade_arrays(arrays)

    def _read(self, name: str) -> bytes:
        """It has no checksums."""
        return (self.folder / name).read_bytes()


@contextmanager
def opened(folder: Path) -> Iterator[Stored]:
    """Whatever goes wrong with its content within the block is reported as damage."""
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} is not a classifier: it has no {MANIFEST}. "
            "Give the folder that `dvc repro` makes, output/classifier."
        )
    try:
        yield _open(folder)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"The classifier in {folder} is damaged or incomplete ({error}). "
            "Copy the whole folder again, or restore it with `dvc checkout`."
        ) from error


def holds_classifier(folder: Path) -> bool:
    """Another program may have a file of the manifest's name."""
    return (folder / MANIFEST).is_file() and b'"longest_ngram"' in (folder / MANIFEST).read_bytes()


def _open(folder: Path) -> Stored:
    try:
        manifest = dict(read_json(folder / MANIFEST))
        checksum, number = manifest.pop("checksum", None), manifest["format"]
    except _DAMAGE as error:
        raise ValueError(f"{MANIFEST} cannot be read") from error
    if (checksum is not None or number == FORMAT) and checksum != _checksum(manifest):
        raise ValueError(f"{MANIFEST} does not match its checksum")
    if number == 1:
        return _Format1(folder, format_1.upgrade_description(manifest))
    if number != FORMAT:
        raise InputError(
            f"{folder} is a classifier of format {number}, and this seqcnn reads "
            f"up to format {FORMAT}. Upgrade seqcnn."
        )
    return Stored(folder, manifest)


def _checksum(manifest: dict[str, Any]) -> str:
    """Of the values, so that git may change the line ends. Later formats must keep to this."""
    return sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
