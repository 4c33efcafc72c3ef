"""What a stage depends on that DVC cannot see: installed code, and files not named as deps."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

_ROOTS = ("seqcnn.model", "seqcnn.pipeline", "seqcnn")


def code_fingerprint(module: str) -> str:
    """A hash of one of our modules, and of all of ours that it imports, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting.extend(_imports(name))
    sources = (path.read_bytes() for path in map(_source, sorted(found)) if path)
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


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
def _imports(module: str) -> list[str]:
    path = _source(module)
    return list(_imported_names(ast.parse(path.read_bytes()))) if path else []


def _imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(_ROOTS):
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _source(module: str) -> Path | None:
    """Found without importing the module, which would take seconds."""
    root = next(root for root in _ROOTS if module.startswith(root))
    folder = Path(import_module(root).__path__[0])
    path = folder.joinpath(*module.removeprefix(root).split("."))
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.is_file()), None)
