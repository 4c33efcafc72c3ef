"""Writing files and folders so that they appear whole, or not at all."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A path to make a file or folder at, which replaces `target` if all goes well.

    It lies in `scratch`, or beside the target.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    if scratch is None or scratch.stat().st_dev != target.parent.stat().st_dev:
        scratch = target.parent  # From another disk a move is a copy, which can fail halfway.
    with TemporaryDirectory(prefix=".partial-", dir=scratch) as folder:
        new, old = Path(folder, target.name), Path(folder, f"{target.name}.old")
        yield new
        try:
            if new.is_dir() and target.is_dir():
                target.rename(old)
            new.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    """As safetensors, whose own `save_file` hides the file from other users, and hides OSError."""
    from safetensors.numpy import save  # Brings in numpy, which the quickest commands do without.

    # It takes any array for one in C's order.
    in_order = {name: a if a.flags.c_contiguous else a.copy() for name, a in arrays.items()}
    path.write_bytes(save(in_order))


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
