"""Keeping a flow run and other runs of one workspace apart.

DVC's own locks do that for two `dvc repro`, but a flow run also edits params.yaml, and lets go of
DVC between its stages.
"""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from seqcnn.model.errors import InputError

INSIDE_FLOW = "SEQCNN_INSIDE_FLOW"
"""The environment variable by which a flow run lets its own stages in."""
_LOCK = Path(".dvc/tmp/seqcnn.lock")


@contextmanager
def flow_lock(on_wait: Callable[[], None]) -> Iterator[None]:
    with _lock_file() as file:
        if not _try_lock(file):
            on_wait()
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def stage_lock() -> Iterator[None]:
    with _lock_file() as file:
        if INSIDE_FLOW not in os.environ and not _try_lock(file):
            raise InputError("Another run is using this workspace. Wait for it, or cancel it.")
        yield


@contextmanager
def _lock_file() -> Iterator[int]:
    _LOCK.parent.mkdir(parents=True, exist_ok=True)
    with _LOCK.open("w") as file:
        yield file.fileno()


def _try_lock(file: int) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
