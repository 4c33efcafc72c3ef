"""Running one function over many jobs, on every core."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from typing import TypeVar

from seqcnn.model.errors import InputError
from seqcnn.pipeline.params import Runtime

Job = TypeVar("Job")
Result = TypeVar("Result")


def worker_count(runtime: Runtime) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return runtime.workers or cores or 1


def in_processes(work: Callable[[Job], Result], jobs: list[Job], workers: int) -> Iterator[Result]:
    """The results in order. A failure ends the run at once, and names its job."""
    if min(workers, len(jobs)) <= 1:
        yield from map(work, jobs)
        return
    # Forking a process that has threads can deadlock.
    pool = ProcessPoolExecutor(min(workers, len(jobs)), get_context("spawn"))
    try:
        yield from _results(jobs, [pool.submit(work, job) for job in jobs])
    finally:
        pool.shutdown(cancel_futures=True)


def _results(jobs: list[Job], futures: Iterable[Future[Result]]) -> Iterator[Result]:
    for job, future in zip(jobs, futures, strict=True):
        try:
            yield future.result()
        except BrokenProcessPool as error:
            raise InputError(
                f"A worker was killed before {job} was done. "
                "If memory ran out, lower runtime.workers in params.yaml."
            ) from error
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"A worker failed on {job}: {error!r}") from error
