"""A real Dask cluster on loopback, started as users start one."""

import shutil
import signal
from pathlib import Path

import pytest
from corpora import reviews, write_csv
from distributed import Client
from workspaces import contents, edit_params, free_port, run_stages, seqcnn_command, start

from seqcnn import InputError
from seqcnn.pipeline.corpus import records
from seqcnn.pipeline.execution import cluster
from seqcnn.pipeline.workspace.job import Job

# A worker preloads this. Once the file `doomed` names it, it dies within its next job.
SABOTAGE = """
import os, pathlib, signal
from seqcnn.pipeline.execution import cluster

def logged(module, code=cluster.code_fingerprint):
    with open(f"jobs-{os.getpid()}", "a") as log:
        print(module, file=log)
    if pathlib.Path(f"doomed-{os.getpid()}").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    return code(module)

cluster.code_fingerprint = logged
"""


class Dask:
    def __init__(self, folder):
        self.folder, self.address, self.workers = folder, f"tcp://127.0.0.1:{free_port()}", []
        (folder / "sabotage.py").write_text(SABOTAGE)
        self.scheduler = self._start("scheduler", "--host", self.address)

    def _start(self, *arguments):
        quiet = {"DASK_LOGGING__DISTRIBUTED": "error"}  # Nobody reads the pipe.
        web = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        return start(self.folder, "dask", *arguments, *web, **quiet)

    def grow_to(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = "--host", "127.0.0.1", "--no-nanny", "--nthreads", 2, "--preload", "sabotage.py"
        while len(self.workers) < count:
            self.workers.append(self._start("worker", self.address, *options))
        with Client(self.address, timeout=60) as client:
            client.wait_for_workers(count, 60)

    def jobs(self, worker):
        log = self.folder / f"jobs-{worker.pid}"
        return log.read_text().split() if log.exists() else []


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    dask = Dask(tmp_path_factory.mktemp("dask"))
    yield dask
    for process in (*dask.workers, dask.scheduler):
        process.kill()
        process.communicate()


@pytest.fixture
def dask(running, long_run, here):
    shutil.copytree(long_run, here, dirs_exist_ok=True)
    edit_params(here, f"runtime.scheduler={running.address}")
    running.grow_to(2)
    return running


def shards():
    run_stages("segment", "segment")
    return contents("data/shards")


def counts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Job, "forget_checkpoints", lambda *_, **__: None)
        run_stages("glove", "glove")
    bands = {
        p.parent.name: p.read_bytes() for p in Path("data/.checkpoints").glob("glove/*/band*/*")
    }
    shutil.rmtree("data/.checkpoints")
    assert bands
    return bands, contents("data/vectors")


def predictions():
    write_csv("new.csv", reviews(300, 4))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_BLOCK_ROWS", 20)
        assert seqcnn_command("predict", "output/classifier", "new.csv", "-o", "out.csv") == 0
    return Path("out.csv").read_text()


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("work", [shards, counts, predictions])
def test_the_cluster_gives_the_local_result(dask, work, killed):
    before = [len(dask.jobs(worker)) for worker in dask.workers]
    if killed:
        (dask.folder / f"doomed-{dask.workers[0].pid}").touch()
    on_cluster = work()
    assert all(len(dask.jobs(w)) > count for w, count in zip(dask.workers, before, strict=True))
    assert dask.workers[0].poll() == (-signal.SIGKILL if killed else None)
    edit_params(Path(), "runtime.scheduler=null")
    assert on_cluster == work()


def test_a_worker_with_other_code_is_refused(dask, monkeypatch):
    monkeypatch.setattr(cluster, "code_fingerprint", lambda _: "a later release")
    with pytest.raises(InputError, match="another seqcnn"):
        shards()


def test_a_cluster_that_loses_all_its_workers_says_so(dask, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 1)
    for worker in dask.workers:
        (dask.folder / f"doomed-{worker.pid}").touch()
    with pytest.raises(InputError, match="has had no workers"):
        shards()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "smoke://127.0.0.1:{}"])
def test_an_unreachable_scheduler_is_named(address, model, here, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 1)
    write_csv("new.csv", reviews(3))
    address = address.format(free_port())
    assert seqcnn_command("predict", model, "new.csv", "--scheduler", address) == 1
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err
