"""The files of a stored classifier, and their checksums. This module needs no torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load

from seqcnn.model.errors import InputError
from seqcnn.model.files import digest, read_json, write_arrays, write_json
from seqcnn.model.part import State
from seqcnn.model.routing import Router
from seqcnn.model.saving import format_1
from seqcnn.model.task import Task
from seqcnn.model.text.tokenizer import TextSettings, Tokenizer
from seqcnn.model.text.vocabulary import Vocabulary

FORMAT = 3
MANIFEST, WORDS, ROUTER = "classifier.json", "words.json", "router.safetensors"
_WITH_CHECKSUMS = range(2, FORMAT + 1)
_DAMAGE = (
    *(FileNotFoundError, SafetensorError, ArithmeticError, AttributeError, LookupError),
    *(TypeError, ValueError, RuntimeError),
)


def write(
    folder: Path,
    tokenizer: Tokenizer,
    task: Task,
    parts: dict[str, State],
    router: State,
    **plain: Any,
) -> None:
    """`plain` has the manifest's further keys."""
    folder.mkdir()
    # On one line, so that it has no line ends for git or a mail program to change.
    (folder / WORDS).write_text(json.dumps(tokenizer.vocabulary.words, ensure_ascii=False), "utf-8")
    for name, state in parts.items():
        write_arrays(folder / f"{name}.safetensors", state.arrays)
    write_arrays(folder / ROUTER, router.arrays)
    manifest = {
        "format": FORMAT,
        **asdict(task),
        "text": asdict(tokenizer.settings),
        "lowercase": tokenizer.vocabulary.lowercase,
        "parts": {name: state.settings for name, state in parts.items()},
        "routing": router.settings,
        **plain,
        "files": {path.name: digest(path) for path in sorted(folder.iterdir())},
    }
    write_json(folder / MANIFEST, manifest | {"checksum": _checksum(manifest)})


@dataclass(frozen=True)
class Stored:
    """A classifier's folder in today's format. Each file is checked as it is read."""

    folder: Path
    description: dict[str, Any]

    def task(self) -> Task:
        return Task(self.description["classes"], self.description["multilabel"])

    def text_settings(self) -> TextSettings:
        return TextSettings.from_json(self.description["text"])

    def tokenizer(self) -> Tokenizer:
        vocabulary = Vocabulary(json.loads(self._read(WORDS)), self.description["lowercase"])
        return Tokenizer(self.text_settings(), vocabulary)

    def router(self) -> Router:
        """Before format 3 there is no rule, so every text needs review."""
        if "routing" not in self.description:
            return Router()
        return Router.load(State(self.description["routing"], load(self._read(ROUTER))))

    def about(self) -> dict[str, Any]:
        return self.description.get("about", {})

    def facts(self) -> dict[str, Any]:
        """All that can be said of it without opening its weights."""
        own = {
            key: self.description.get(key) for key in ("format", "classes", "multilabel", "routing")
        }
        return own | {"parts": list(self.description["parts"])} | self.about()

    def state(self, part: str) -> State:
        return State(self.description["parts"][part], load(self._read(f"{part}.safetensors")))

    def _read(self, name: str) -> bytes:
        content = (self.folder / name).read_bytes()
        if sha256(content).hexdigest() != self.description["files"][name]:
            raise ValueError(f"{name} does not match its checksum")
        return content


class _Format1(Stored):
    def state(self, part: str) -> State:
        settings, arrays = super().state(part)
        if part == "linear":
            arrays |= load(self._read(format_1.NGRAMS))
        format_1.check_arrays(arrays, 1 + len(json.loads(self._read(WORDS))))
        return State(settings, format_1.upgrade_arrays(arrays))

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
    return (folder / MANIFEST).is_file() and b'"blends"' in (folder / MANIFEST).read_bytes()


def own_files(folder: Path) -> set[str]:
    """Those of the classifier in a folder. One of format 1, or a damaged one, lists none."""
    with suppress(*_DAMAGE):
        return {MANIFEST, *_open(folder).description["files"]}
    return {MANIFEST, WORDS, format_1.NGRAMS, *format_1.WEIGHTS}


def _open(folder: Path) -> Stored:
    try:
        manifest = dict(read_json(folder / MANIFEST))
        checksum, number = manifest.pop("checksum", None), manifest["format"]
    except _DAMAGE as error:
        raise ValueError(f"{MANIFEST} cannot be read") from error
    if (checksum is not None or number in _WITH_CHECKSUMS) and checksum != _checksum(manifest):
        raise ValueError(f"{MANIFEST} does not match its checksum")
    if number == 1:
        return _Format1(folder, format_1.upgrade_description(manifest))
    if number not in _WITH_CHECKSUMS:
        raise InputError(
            f"{folder} is a classifier of format {number}, and this seqcnn reads "
            f"up to format {FORMAT}. Upgrade seqcnn."
        )
    return Stored(folder, manifest)


def _checksum(manifest: dict[str, Any]) -> str:
    """Of the values, so that git may change the line ends. Later formats must keep to this."""
    return sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
