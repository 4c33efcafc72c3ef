"""Running one function over many jobs: here, on every core, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context

from seqcnn.model.errors import InputError, is_full_disk, require
from seqcnn.pipeline.execution.processes import start_worker


@dataclass(frozen=True)
class Workers:
    count: int
    """On this machine."""
    scheduler: str | None = None
    """If given, its workers do the jobs instead."""
    threads: bool = False
    """Whether threads will do, because the work lets go of the GIL."""

    def map[Job, Result](
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """The results in order. Few jobs are read ahead, and a failure names its job."""
        if self.count <= 1 and not self.scheduler:
            yield from map(work, jobs)
            return
        with self._executor() as (executor, size):
            waiting: deque[tuple[Job, Future[Result]]] = deque()
            for job in jobs:
                waiting.append((job, executor.submit(work, job)))
                if len(waiting) > 3 * size:
                    yield _result(*waiting.popleft())
            while waiting:
                yield _result(*waiting.popleft())

    @contextmanager
    def _executor(self) -> Iterator[tuple[Executor, int]]:
        executor: Executor
        size = self.count
        if self.scheduler:
            require("distributed", "A Dask cluster")
            from seqcnn.pipeline.execution.cluster import Cluster

            executor = Cluster(self.scheduler)
            size = executor.size
        elif self.threads:
            executor = ThreadPoolExecutor(size)
        else:  # Forking a process that has threads can deadlock.
            executor = ProcessPoolExecutor(size, get_context("spawn"), start_worker)
        try:
            yield executor, size
        except BrokenProcessPool as error:  # On submitting. `_result` knows the job.
            raise InputError(f"A worker was killed. {_LESS_MEMORY}") from error
        finally:
            executor.shutdown(cancel_futures=True)


_LESS_MEMORY = "If memory ran out, lower runtime.workers in params.yaml."


def _result[Result](job: object, future: Future[Result]) -> Result:
    try:
        return future.result()
    except BrokenProcessPool as error:
        raise InputError(f"A worker was killed before {job} was done. {_LESS_MEMORY}") from error
    except Exception as error:
        if isinstance(error, InputError) or is_full_disk(error):
            raise
        raise InputError(f"A worker failed on {job}: {error!r}") from error
