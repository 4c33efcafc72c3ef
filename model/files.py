"""Writing files and folders so that they appear whole, or not at all."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A path to make a file or folder at, which replaces `target` if all goes well.

    It lies in `scratch`, or beside the target.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=scratch or target.parent) as folder:
        new, old = Path(folder, target.name), Path(folder, f"{target.name}.old")
        yield new
        if new.is_dir() and target.is_dir():
            shutil.move(target, old)
        shutil.move(new, target)


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
