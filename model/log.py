"""Messages and progress. They go to the `seqcnn` logger, which the command prints."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager

log = logging.getLogger("seqcnn")
_SECONDS_BETWEEN_LINES = 5
# A label or a file's name must not be able to steer the terminal.
_ESCAPED = {c: f"\\x{c:02x}" for c in (*range(0x20), *range(0x7F, 0xA0)) if chr(c) not in "\n\t"}


def printable(text: str) -> str:
    return text.translate(_ESCAPED)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


@contextmanager
def printing(level: int = logging.INFO) -> Iterator[None]:
    """Within it, the messages of this level and above go to standard error, and nowhere else."""
    handlers, propagate, old_level = log.handlers, log.propagate, log.level
    log.handlers, log.propagate = [_StandardError()], False
    log.setLevel(level)
    try:
        yield
    finally:
        log.handlers, log.propagate = handlers, propagate
        log.setLevel(old_level)


def progress[Item](items: Iterable[Item], title: str, total: int | None = None) -> Iterator[Item]:
    """The items, with a bar in a terminal, and with a line now and then in a log."""
    total = len(items) if isinstance(items, Sized) else total
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from rich.console import Console  # The trainer has to import without rich.
        from rich.progress import track

        console = Console(stderr=True, markup=False)
        yield from track(items, title, total, console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            log.info(f"{title}: {done / total:.0%}" if total else f"{title}: part {done}")
            last_line = time.monotonic()
