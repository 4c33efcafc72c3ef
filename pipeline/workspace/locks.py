"""Keeping a flow run and other runs of one workspace apart.

DVC's own locks do that for two `dvc repro`, but a flow run also edits params.yaml, and lets go of
DVC between its stages.
"""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from filelock import FileLock, Timeout

from seqcnn.model.errors import InputError

INSIDE_FLOW = "SEQCNN_INSIDE_FLOW"
"""The environment variable by which a flow run lets its own stages in."""


def lock_workspace(on_wait: Callable[[], None] | None = None) -> AbstractContextManager[Any]:
    """With `on_wait`, it waits for another run to end."""
    if INSIDE_FLOW in os.environ:
        return nullcontext()
    lock = FileLock(".dvc/tmp/seqcnn.lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout as error:
        if on_wait is None:
            raise InputError(
                "Another run is using this workspace. Wait for it, or cancel it."
            ) from error
    on_wait()
    return lock.acquire()
