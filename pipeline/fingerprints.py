"""What a stage depends on that DVC cannot see: installed code, and files not named as deps."""

import hashlib
import re
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

_ROOTS = ("seqcnn.model", "seqcnn.pipeline", "seqcnn")
_IMPORT = re.compile(r"from (seqcnn[\w.]*) import (\([^)]*|.*)")
"""With `ast`, even a run that has nothing to do would wait for every module to be parsed."""
_LIBRARY = re.compile(r"^ *(?:from|import) (\w+)", re.MULTILINE)
_TEMPLATE = re.compile(r'"(\w+\.html)"')
_SCHEMAS = {"seqcnn.model.settings", "seqcnn.pipeline.params"}
"""These hold help and defaults. A stage depends on the values of its own params instead."""
_SHAPING_RESULTS = {"sklearn": "scikit-learn"} | {
    name: name for name in "chardet matplotlib numba numpy openpyxl regex scipy spacy torch".split()
}
"""The libraries whose releases can change a result, by the names they are imported as."""


def code_fingerprint(module: str) -> str:
    """A hash of one of our modules, of all of ours that it imports, and of their templates."""
    files = []
    for path in _sources(module):
        files += [path, *map(path.with_name, _TEMPLATE.findall(_text(path)))]
    contents = (file.read_bytes() for file in files if file.is_file())
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def library_versions(module: str) -> dict[str, str]:
    """Of those that shape the module's results. A build such as `+cpu` is not part of one."""
    imported = {name for path in _sources(module) for name in _libraries(path)}
    return {name: _version(name) for name in sorted(imported)}


def source_fingerprint(source: str) -> str:
    """The size and age of a file or folder, or the version of an installed spaCy model.

    Vector files are too large to hash on every run. One that is only touched costs a rereading.
    """
    path = Path(source)
    if not path.exists():
        return next((found.version for found in metadata.distributions(name=source)), "")
    stats = [file.stat() for file in files_in(path)]
    return f"{sum(s.st_size for s in stats)} bytes, {max((s.st_mtime for s in stats), default=0)}"


def files_in(path: Path) -> list[Path]:
    return sorted(file for file in (path, *path.rglob("*")) if file.is_file())


@cache
def _sources(module: str) -> list[Path]:
    """Its own, and those of all of ours that it imports, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting.extend(_imports(name))
    return list(filter(None, map(_source, sorted(found - _SCHEMAS))))


@cache
def _imports(module: str) -> list[str]:
    """Each of our modules that it imports from, and each imported name, which may be a module."""
    path, found = _source(module), []
    for origin, names in _IMPORT.findall(_text(path) if path else ""):
        found += [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    return found


@cache
def _libraries(path: Path) -> set[str]:
    return {_SHAPING_RESULTS[n] for n in _LIBRARY.findall(_text(path)) if n in _SHAPING_RESULTS}


@cache
def _version(library: str) -> str:
    return metadata.version(library).partition("+")[0]


@cache
def _text(path: Path) -> str:
    return path.read_text("utf-8")


@cache
def _source(module: str) -> Path | None:
    """Found without importing the module, which would take seconds."""
    root = next(root for root in _ROOTS if module.startswith(root))
    folder = Path(import_module(root).__path__[0])
    path = folder.joinpath(*module.removeprefix(root).split("."))
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.is_file()), None)
