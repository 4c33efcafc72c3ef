"""Messages and progress, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import track

_SECONDS_BETWEEN_LINES = 5
_SILENT = ContextVar("silent", default=False)
# A label or a file's name must not be able to steer the terminal.
_ESCAPED = {c: f"\\x{c:02x}" for c in (*range(0x20), *range(0x7F, 0xA0)) if chr(c) not in "\n\t"}


def printable(text: str) -> str:
    return text.translate(_ESCAPED)


@contextmanager
def quiet(silent: bool) -> Iterator[None]:
    token = _SILENT.set(silent)
    try:
        yield
    finally:
        _SILENT.reset(token)


def say(message: str) -> None:
    if not _SILENT.get():
        print(printable(message), file=sys.stderr, flush=True)


def progress[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    """The items, with a bar in a terminal, and with a line now and then in a log."""
    total = len(items) if isinstance(items, Sized) else total
    if sys.stderr.isatty() and not _SILENT.get():
        console = Console(stderr=True, markup=False)
        yield from track(items, description, total, console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            say(f"{description}: {done / total:.0%}" if total else f"{description}: part {done}")
            last_line = time.monotonic()
