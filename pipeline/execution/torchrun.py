"""Training one network in several processes, which torchrun starts."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seqcnn.model.compute.cores import core_count
from seqcnn.model.errors import InputError
from seqcnn.pipeline.config.params import Runtime
from seqcnn.pipeline.execution.processes import start_worker

_RENDEZVOUS = "SEQCNN_RENDEZVOUS"
"""The environment variable with the file through which the ranks of one machine meet."""


def is_rank() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def is_follower() -> bool:
    """All ranks compute the same, and only the first one speaks and writes."""
    return is_rank() and os.environ["RANK"] != "0"


def launch(ranks: int, *arguments: str) -> None:
    """Runs `seqcnn` in each rank. They meet through files, as torch's TCP store is open to all."""
    from torch.distributed import run
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            {
                _RENDEZVOUS: Path(folder, "ranks").as_uri(),
                "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
                "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
                "NCCL_SOCKET_IFNAME": "lo",
                "OMP_NUM_THREADS": str(max(1, core_count() // ranks)),
                "PYTHONSAFEPATH": "1",  # Or a user's own random.py would stand in for Python's.
            }
        )
        options = [
            *(f"--nproc-per-node={ranks}", "--local-addr=127.0.0.1", f"--log-dir={folder}"),
            *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file"),
            f"--rdzv-endpoint={folder}/agents",
        ]
        try:
            run.run(run.parse_args([*options, "--module", "seqcnn", *arguments]))
        except ChildFailedError as error:
            rank, failure = error.get_first_failure()
            raise InputError(
                f"Rank {rank} ended with status {failure.exitcode}. If no reason stands above, "
                "memory may have run out: lower runtime.ranks in params.yaml."
            ) from error


@contextmanager
def process_group(runtime: Runtime) -> Iterator[None]:
    """Joins the other ranks, if there are any, and takes this process's share of the machine."""
    import torch
    from torch import distributed

    from seqcnn.model.compute.devices import use_threads
    from seqcnn.model.training.device_choice import choose_device

    if not is_rank():
        use_threads(runtime.workers)
        yield
        return
    start_worker()
    use_threads(max(1, (runtime.workers or core_count()) // int(os.environ["LOCAL_WORLD_SIZE"])))
    if runtime.device in ("auto", "cuda") and torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    on_gpu = choose_device(runtime.device).type == "cuda"
    distributed.init_process_group(
        "cpu:gloo,cuda:nccl" if on_gpu else "gloo",
        os.environ.get(_RENDEZVOUS, "env://"),
        rank=int(os.environ["RANK"]),
        world_size=int(os.environ["WORLD_SIZE"]),
    )
    yield
    distributed.barrier()  # The first rank is about to delete the checkpoints.
    distributed.destroy_process_group()
