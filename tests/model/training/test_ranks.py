"""Data-parallel training in two gloo ranks."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from workspaces import ROOT, edit_params, eventually, run, run_stages, start

# Without dropout and the second pass, the ranks' gradients add up to one process's.
EACH_RANK = """
import os, sys, numpy as np, torch
from test_trainer import examples, trainer
from seqcnn.model.compute.devices import to_arrays

rank, count = int(sys.argv[1]), int(sys.argv[2])
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
meeting = f"file://{os.getcwd()}/meeting{count}"
torch.distributed.init_process_group("gloo", meeting, rank=rank, world_size=count)
exact = dict.fromkeys(["vector_dropout", "pooled_dropout", "gru_dropout"], 0)
for name, training in {
    "usual": trainer(batch_size=3),
    "lone": trainer(batch_size=1, epochs=1),
    "exact": trainer(None, exact, adversarial=0, precision="fp32", epochs=1, min_epoch_steps=6),
}.items():
    training.fit(examples(), examples())
    np.savez(f"{name} {rank} of {count}", **to_arrays(training.network.state_dict()))
torch.distributed.destroy_process_group()
"""


def test_two_ranks_keep_identical_weights_and_follow_one_process(here):
    tests = str(ROOT / "tests")
    processes = [
        start(here, sys.executable, "-c", EACH_RANK, *place, PYTHONPATH=tests)
        for place in [(0, 2), (1, 2), (0, 1)]
    ]
    for process in processes:
        output = process.communicate(timeout=200)[0]
        assert not process.returncode, output
    for name in ("usual", "lone", "exact"):
        first, second = (dict(np.load(f"{name} {rank} of 2.npz")) for rank in (0, 1))
        np.testing.assert_equal(first, second)
    for name, alone in np.load("exact 0 of 1.npz").items():
        np.testing.assert_allclose(first[name], alone, atol=2e-4)


@pytest.fixture
def two_ranks(long_run, here):
    shutil.copytree(long_run, here, dirs_exist_ok=True)
    shutil.rmtree("output/classifier")
    edit_params(here, "runtime.ranks=2", "runtime.checkpoint_seconds=0.1")


@pytest.mark.usefixtures("two_ranks")
def test_torchrun_stays_on_loopback_and_resumes_after_a_rank_is_killed(long_run):
    process = start(Path(), "seqcnn", "stage", "train")
    saved = f"data/.checkpoints/train/*/network/{'?' * 64}"
    eventually(lambda: list(Path().glob(saved)) or process.poll(), pause=0.02)
    agent = psutil.Process(process.pid)
    sockets = [s for p in (agent, *agent.children()) for s in p.net_connections()]
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    agent.children()[-1].kill()
    output = process.communicate(timeout=100)[0]
    assert "Error: Rank" in output
    assert "Traceback" not in output

    output = run(Path(), "seqcnn", "stage", "train")
    assert output.count("Resuming the network") == output.count("Error on dev") == 1
    run_stages("evaluate")
    errors = [
        json.loads((folder / "output/metrics.json").read_text())["parts"]["network"]["error"]
        for folder in (Path(), long_run)
    ]
    assert errors[0] == pytest.approx(errors[1], abs=0.03)
