"""A Dask cluster as an executor. Its workers must see this machine's files at the same paths."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Executor
from contextlib import suppress
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker

from seqcnn.model.errors import InputError
from seqcnn.pipeline.workspace.fingerprints import code_fingerprint

_SECONDS_TO_CONNECT, _SECONDS_WITHOUT_WORKERS = 5, 30


class Cluster(Executor):
    """Dask hands a lost worker's jobs to the others, so a job must be safe to run twice."""

    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "or set runtime.scheduler in params.yaml to null."
            ) from error
        try:
            self.wait_for_a_worker()
            self.size: int = sum(self._client.nthreads().values())
        except BaseException:
            self.shutdown()
            raise

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **_: Any) -> Any:
        here = code_fingerprint(work.__module__), Path.cwd()
        return _Pending(self, self._client.submit(_checked, *here, work, *arguments, pure=False))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._client.close()

    def wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, _SECONDS_WITHOUT_WORKERS)
        except TimeoutError as error:
            raise InputError(
                f"The Dask scheduler has had no workers for {_SECONDS_WITHOUT_WORKERS} s. "
                f"Start some with `dask worker {self._address}`, and run again."
            ) from error


class _Pending:
    """Dask's own future would wait for ever on a cluster that has lost all its workers."""

    def __init__(self, cluster: Cluster, future: Any) -> None:
        self._cluster, self._future = cluster, future

    def result(self) -> Any:
        try:
            while True:
                with suppress(TimeoutError):
                    self._future.exception(timeout=1)
                    break
                self._cluster.wait_for_a_worker()
            return self._future.result()
        except KilledWorker as error:
            raise MemoryError(
                "Every worker that tried it died, perhaps for lack of memory"
            ) from error
        except (CancelledError, ConnectionError) as error:
            raise InputError("The Dask scheduler went away. Start it, and run again.") from error


def _checked(code: str, folder: Path, work: Callable[..., Any], *arguments: Any) -> Any:
    """Runs on a worker."""
    if code_fingerprint(work.__module__) != code:
        raise InputError(
            "A Dask worker runs another seqcnn. Install this one there, and restart it."
        )
    if not folder.is_dir():
        raise InputError(f"A Dask worker cannot see {folder}. Mount it there at the same path.")
    return work(*arguments)
