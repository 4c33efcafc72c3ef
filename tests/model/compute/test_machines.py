"""The device, the cores and the memory that a machine has."""

import json
import sys

import pytest
import torch
from workspaces import run

from seqcnn.model.compute.cores import core_count
from seqcnn.model.settings import NetworkSettings
from seqcnn.model.training import device_choice


def test_auto_takes_a_gpu_only_if_it_learns_as_the_cpu_does(monkeypatch):
    losses = device_choice._losses
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)

    def chosen(gpu):
        def on(device, settings):
            return (list if device == "cpu" else gpu)(losses("cpu", settings))

        monkeypatch.setattr(device_choice, "_losses", on)
        return device_choice.choose_device("auto").type

    assert chosen(lambda right: right) == "mps"
    assert chosen(lambda right: right[:1] * len(right)) == "cpu"  # Its gradients are lost.
    assert chosen(lambda _: 1 / 0) == "cpu"


def test_a_device_that_gives_no_values_fails_the_check():
    assert not device_choice.learns_alike("meta", NetworkSettings())


def test_the_cores_are_those_of_the_cpu_quota(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert core_count() == 3


PEAK = """
import resource, sys, seqcnn
seqcnn.load(sys.argv[1]).predict([sys.argv[2] * int(sys.argv[3])])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="others count the peak in other units")
@pytest.mark.parametrize("sentence", ["a\n\n", "A. b! "])
def test_memory_follows_the_words_and_not_the_sentences(sentence, model, tmp_path):
    def kilobytes(repeats):
        return json.loads(run(tmp_path, sys.executable, "-c", PEAK, model, sentence, repeats))

    assert kilobytes(400_000) - kilobytes(20_000) < 250_000
