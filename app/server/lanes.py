"""Where the server scores: small requests in a thread, and large ones in a second process.

Python runs one thread at a time, so in one process a large request would hold up all others.
"""

import asyncio
import os
import pickle
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from typing import Any

from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.cores import core_count
from seqcnn.model.compute.devices import use_threads
from seqcnn.model.errors import InputError
from seqcnn.pipeline.execution.processes import start_worker

type Work = Callable[[Classifier, Any], str]
_copy: Classifier
"""In the second process."""


class Lanes:
    """That process starts with the first large request, and again if it is killed."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier, self._pickled = classifier, pickle.dumps(classifier)
        self._small = ThreadPoolExecutor(1, initializer=use_threads, initargs=(1,))
        self._large = ThreadPoolExecutor(1)
        self._process: ProcessPoolExecutor | None = None
        text = "This loads the kernels and encoders before the first request."
        self._small.submit(classifier.predict, [text]).result()
        with suppress(InputError):  # Not every kind can explain, or embed.
            self._small.submit(classifier.explain, text).result()
            self._small.submit(classifier.embed, [text]).result()

    async def run(self, work: Work, request: Any, *, is_large: bool) -> str:
        if is_large:
            return await asyncio.wrap_future(self._large.submit(self._run_apart, work, request))
        return await asyncio.wrap_future(self._small.submit(work, self._classifier, request))

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        if self._process:
            self._process.shutdown()

    def _run_apart(self, work: Work, request: Any) -> str:
        self._process = self._process or ProcessPoolExecutor(
            1, get_context("spawn"), _start, (self._pickled,)
        )
        try:
            return self._process.submit(_run_on_copy, work, request).result()
        except BrokenExecutor:
            self._process = None
            raise


def _start(pickled: bytes) -> None:
    global _copy
    start_worker()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server ends it, once it has answered.
    os.nice(10)
    use_threads(max(1, core_count() - 1))
    _copy = pickle.loads(pickled)


def _run_on_copy(work: Work, request: Any) -> str:
    return work(_copy, request)
