"""Stages that are killed, that fill the disk, or whose inputs change."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest
from workspaces import contents, edit_params, eventually, run, run_stages, start

from seqcnn import InputError
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.stages import segment
from seqcnn.pipeline.workspace.paths import Paths

OUTPUTS = {"segment": "data/shards", "glove": "data/vectors", "train": "output/classifier"}


@pytest.fixture(autouse=True)
def _copy(long_run, here):
    shutil.copytree(long_run, here, dirs_exist_ok=True)
    edit_params(here, "runtime.checkpoint_seconds=0.02")


def saved(name):
    return sorted(Path("data/.checkpoints").glob(f"*/*/{name}/{'?' * 64}"))


def kill_once_saved(name, *command):
    """SIGKILL for the command and all below it."""
    process = start(Path(), *command)
    eventually(lambda: saved(name) or process.poll() is not None, pause=0.002)
    assert process.poll() is None, process.stdout.read()
    for victim in [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]:
        victim.kill()
    process.communicate()


def spy_on_saves(monkeypatch):
    names, writing = [], Checkpoints.writing
    monkeypatch.setattr(Checkpoints, "writing", lambda s, n: names.append(n) or writing(s, n))
    return names


def test_segmenting_redoes_only_the_missing_and_the_damaged_shards(long_run, monkeypatch, capsys):
    shutil.rmtree("data/shards")
    kill_once_saved("train/000009.parquet", "seqcnn", "stage", "segment")
    assert not Path("data/shards").exists()
    damaged, *whole = saved("*/*.parquet")
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
    written = spy_on_saves(monkeypatch)
    run_stages("segment", "segment")
    assert contents("data/shards") == contents(long_run / "data/shards")
    assert len(written) == len(contents("data/shards")) - len(whole)
    assert "is damaged" in capsys.readouterr().err
    assert not saved("*/*.parquet")


def test_glove_goes_on_from_its_last_epoch(long_run, monkeypatch, capsys):
    shutil.rmtree("data/vectors")
    kill_once_saved("GloVe", "seqcnn", "stage", "glove")
    written = spy_on_saves(monkeypatch)
    run_stages("glove", "glove")
    done = int(re.search(r"GloVe after (\d+) epochs", capsys.readouterr().err)[1])
    assert written == ["GloVe"] * (40 - done)
    assert contents("data/vectors") == contents(long_run / "data/vectors")


@pytest.mark.parametrize("name", ["network", "last network"])
def test_training_goes_on_within_its_epoch(name, long_run, capsys):
    edit_params(Path(), "train.seed=1")
    run_stages("train", "train")
    earlier = contents("output/classifier")
    edit_params(Path(), "train.seed=0")
    kill_once_saved(name, "seqcnn", "stage", "train")
    assert contents("output/classifier") == earlier
    capsys.readouterr()
    run_stages("train", "train")
    output = capsys.readouterr().err
    assert re.search(rf"Resuming the {name} after 0 epochs and [1-9]\d* steps", output)
    assert ("Epoch 2: train loss" in output) == (name == "network")
    for result in ("output/classifier", "output/plots"):
        assert contents(result) == contents(long_run / result)


def test_dvc_resumes_after_a_kill(long_run):
    run(Path(), "git", "init")
    run(Path(), "dvc", "init", "--force")
    run(Path(), "dvc", "repro", "check")
    kill_once_saved("network", "dvc", "repro", "--single-item", "train")
    run(Path(), "dvc", "repro", "check")
    assert "Resuming the network" in run(Path(), "dvc", "repro", "--single-item", "train")
    assert contents("output/classifier") == contents(long_run / "output/classifier")


def change_a_label():
    labels = read_labels(Paths(), "train")
    labels.with_columns(pl.col("labels").reverse()).write_parquet("data/labels/train.parquet")


def damage_the_checkpoint():
    with saved("network")[0].open("r+b") as file:
        file.seek(-50, 2)
        file.write(b"\xff")


@pytest.mark.parametrize("change", ["nothing", "runtime", "params", "data", "code", "damage"])
def test_a_checkpoint_serves_only_the_same_work(change, monkeypatch, capsys):
    edit_params(Path(), "train.min_epoch_steps=1", "train.refit=false")
    with monkeypatch.context() as patch:
        patch.setattr("seqcnn.model.saving.storage.write", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run_stages("train", "train")
    {
        "nothing": lambda: None,
        "runtime": lambda: edit_params(Path(), "runtime.workers=1"),
        "params": lambda: edit_params(Path(), "train.word_dropout=0.2"),
        "data": change_a_label,
        "code": lambda: monkeypatch.setattr(
            "seqcnn.pipeline.workspace.fingerprints.code_fingerprint", str
        ),
        "damage": damage_the_checkpoint,
    }[change]()
    capsys.readouterr()
    run_stages("train", "train")
    output = capsys.readouterr().err
    assert ("Resuming" in output) == (change in ("nothing", "runtime"))
    assert ("Epoch 1" in output) != ("Resuming" in output)
    assert ("is damaged" in output) == (change == "damage")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: Path("data/texts/dev.parquet").touch(), "data/texts changed while segment ran"),
        (
            lambda: edit_params(Path(), "corpus.language=de"),
            "corpus.language changed in params.yaml",
        ),
    ],
)
def test_a_stage_whose_inputs_change_fails_and_keeps_nothing(change, message, monkeypatch):
    shutil.rmtree("data/shards")
    monkeypatch.setattr(segment, "check_language", lambda *_: change())
    with pytest.raises(InputError, match=message):
        run_stages("segment", "segment")
    assert not Path("data/shards").exists()
    assert not saved("*/*.parquet")


def test_workers_end_with_a_killed_parent():
    jobs = "import time; from seqcnn.pipeline.execution.workers import Workers"
    process = start(Path(), "python", "-c", f"{jobs}; list(Workers(2).map(time.sleep, [99, 99]))")
    parent = psutil.Process(process.pid)
    eventually(lambda: sum(child.num_threads() > 1 for child in parent.children()) == 2)
    process.kill()
    assert "Traceback" not in process.communicate(timeout=30)[0]  # They hold the pipe open.


FILL_UP = """
mkdir small && mount -t tmpfs -o size=40m tmpfs small && cp -a data output *.yaml small && cd small
head -c {spare} /dev/zero > spare; cat /dev/zero > filler 2> /dev/null; rm spare
seqcnn stage {stage}; echo "status $?"; cp -a {output} ../after-failure
rm filler; seqcnn stage {stage} && cp -a {output} ../after-rerun
"""


@pytest.mark.parametrize(
    ("stage", "spare"), [("segment", "40K"), ("glove", "60K"), ("train", "99K")]
)
def test_a_full_disk_gives_a_clear_error_and_spoils_nothing(stage, spare):
    own_mounts = "unshare", "--map-root-user", "--mount"
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("needs a small file system of its own")
    script = FILL_UP.format(stage=stage, spare=spare, output=OUTPUTS[stage])
    output = run(Path(), *own_mounts, "sh", "-c", script)
    assert re.search(r"Error: The disk is full\..*\nstatus 1\n", output)
    assert contents("after-failure") == contents("after-rerun") == contents(OUTPUTS[stage])


@pytest.mark.parametrize("seed", range(5))
def test_a_state_comes_back_whole_or_not_at_all(seed, caplog):
    rng = np.random.default_rng(seed)
    arrays = [rng.random((3, 4)).T, np.array(2.5, np.float32), np.empty((0, 3), int)]
    state = {"text": "line\nbreak", "arrays": arrays, "none": None}
    checkpoints = Checkpoints(Path("states"))
    checkpoints.save("one", {})
    checkpoints.save("one", state)
    np.testing.assert_equal(checkpoints.load("one"), state)
    [path] = Path("states/one").iterdir()
    content = bytearray(path.read_bytes())
    content[rng.integers(len(content))] ^= 1 << rng.integers(8)
    path.write_bytes(content)
    assert (checkpoints.load("one"), caplog.text.count("is damaged")) == (None, 1)
