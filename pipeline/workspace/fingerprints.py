"""What a stage depends on that DVC cannot see: installed code, and files not named as deps."""

import hashlib
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from seqcnn.model.files import digest

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(r"from (seqcnn[\w.]*) import (\([^)]*|.*)")
"""With `ast`, even a run that has nothing to do would wait for every module to be parsed."""
_TEMPLATE = re.compile(r'"(\w+\.html)"')
_SCHEMAS = {"seqcnn.model.settings", "seqcnn.pipeline.config.params"}
"""These hold help and defaults. A stage depends on the values of its own params instead."""
_SHAPING_RESULTS = {
    *"chardet matplotlib numba numpy openpyxl regex scipy sklearn spacy torch".split(),
    *"sentence_transformers tokenizers transformers".split(),
}
"""The libraries whose releases can change a result."""
_libraries = cache(re.compile(r"^ *(?:from|import) (\w+)", re.MULTILINE).findall)
_version = cache(lambda name: metadata.version(name.replace("sklearn", "scikit-learn")))


@cache
def code_fingerprint(module: str) -> str:
    """A hash of one of our modules, of all of ours that it imports, and of their templates."""
    sources = _sources(module)
    templates = (
        path.with_name(n) for path, text in sources.items() for n in _TEMPLATE.findall(text)
    )
    texts = *sources.values(), *(path.read_text("utf-8") for path in templates if path.is_file())
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


def library_versions(module: str) -> dict[str, str]:
    """Of those that shape the module's results. A build such as `+cpu` is not part of one."""
    imported = set().union(*map(_libraries, _sources(module).values())) & _SHAPING_RESULTS
    return {name: _version(name).partition("+")[0] for name in sorted(imported)}


def source_fingerprint(source: str) -> str:
    """The size and age of a file or folder, or the version of an installed spaCy model.

    Vector files are too large to hash on every run. One that is only touched costs a rereading.
    """
    path = Path(source)
    if not path.exists():
        return next((found.version for found in metadata.distributions(name=source)), "")
    stats = [file.stat() for file in files_in(path)]
    return f"{sum(s.st_size for s in stats)} bytes, {max((s.st_mtime for s in stats), default=0)}"


def content_digest(path: Path) -> str:
    """A file's SHA-256, or for a folder that of its files' digests."""
    if path.is_file():
        return digest(path)
    return hashlib.sha256("".join(map(digest, files_in(path))).encode()).hexdigest()


def files_in(path: Path) -> list[Path]:
    return sorted(file for file in (path, *path.rglob("*")) if file.is_file())


@cache
def _sources(module: str) -> dict[Path, str]:
    """Its own, and those of all of ours that it imports, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting.extend(_read(name)[2])
    return {path: text for path, text, _ in map(_read, sorted(found - _SCHEMAS)) if text}


@cache
def _read(module: str) -> tuple[Path, str, list[str]]:
    """Its file, its text, and the names that it imports, any of which may be a module."""
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    text, imported = path.read_text("utf-8") if path.is_file() else "", []
    for origin, names in _IMPORT.findall(text):
        imported += [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    return path, text, imported
