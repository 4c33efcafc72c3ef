"""Writing files and folders so that they appear whole, or not at all."""

import hashlib
import json
import re
import shutil
import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import current_thread, main_thread
from typing import Any


@contextmanager
def replacing(
    target: Path, scratch: Path | None = None, owned: Collection[str] = ()
) -> Iterator[Path]:
    """A path to make a file or folder at, which replaces `target` if all goes well.

    It lies in `scratch`, or beside the target. A folder is replaced whole, unless `owned` names
    the files that are ours: then all else in it stays.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    home = target if owned and target.is_dir() else target.parent
    if scratch is None or scratch.stat().st_dev != home.stat().st_dev:
        scratch = home  # From another disk a move is a copy, which can fail halfway.
    with unwinding_on_signals(), TemporaryDirectory(prefix=".partial-", dir=scratch) as folder:
        yield (new := Path(folder, target.name or "new"))
        if home is not target:
            _move(new, target)
            return
        old = [path for path in target.iterdir() if path.name in owned]
        written = {path.name for path in new.iterdir()}
        for name in written:
            _move(new / name, target / name)
        for path in old:
            if path.name not in written:
                path.unlink()


def _move(new: Path, target: Path) -> None:
    """Whoever could not read the old one cannot read the new one."""
    old = new.with_name(f"{new.name}.old")
    if target.exists():
        shutil.copymode(target, new)
    try:
        if new.is_dir() and target.is_dir():
            target.rename(old)
        new.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Within it, a request to end raises SystemExit, so that unfinished files are removed."""
    endings = (signal.SIGTERM, signal.SIGHUP) if current_thread() is main_thread() else ()
    unhandled = [ending for ending in endings if signal.getsignal(ending) == signal.SIG_DFL]
    for ending in unhandled:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for ending in unhandled:
            signal.signal(ending, signal.SIG_DFL)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_arrays(
    path: Path, arrays: dict[str, Any], metadata: dict[str, str] | None = None
) -> None:
    """As safetensors, whose own `save_file` hides the file from other users, and hides OSError."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file  # Brings in numpy, which quick commands do without.

    path.touch()
    mode = path.stat().st_mode
    try:  # It takes any array for one in C's order.
        save_file(
            {n: a if a.flags.c_contiguous else a.copy() for n, a in arrays.items()}, path, metadata
        )
    except SafetensorError as error:
        number = re.search(r"os error (\d+)", str(error))
        raise OSError(number and int(number[1]), str(error)) from error
    path.chmod(mode)


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
