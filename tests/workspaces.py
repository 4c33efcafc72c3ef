"""Running the product: in this process where that is enough, and else as users do."""

import http.server
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest

from seqcnn.commands.main import main
from seqcnn.model.log import printing
from seqcnn.pipeline.config import params_file, presets
from seqcnn.pipeline.config.rendering import render
from seqcnn.pipeline.runner import run_stage
from seqcnn.pipeline.workspace.commands import environment
from seqcnn.pipeline.workspace.graph import STAGES
from seqcnn.pipeline.workspace.upgrading import graph_for

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests/fixtures"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = [
    *("glove.dim=16", "glove.epochs=2", "model.feature_maps=12", "model.gru_size=8"),
    *("train.epochs=2", "train.min_epoch_steps=60", "train.learning_rate=0.01"),
    "train.min_dev=0",
]


def params_with(*assignments):
    tree = presets.read_preset("default")
    for assignment in ("corpus={files: {train: train.csv}}", *SMALL, *assignments):
        params_file.assign(tree, assignment)
    return params_file.validate(tree)


def write_params(*assignments):
    Path("params.yaml").write_text(render(params_with(*assignments)), "utf-8")
    Path("dvc.yaml").write_text(params_file.write_yaml(graph_for(params_file.read_tree())))


def copy_package(target):
    """The installed package, without its caches."""
    return shutil.copytree(
        ROOT / "src/seqcnn", target, ignore=shutil.ignore_patterns("__pycache__")
    )


def run_stages(first="check", last="evaluate"):
    names = list(STAGES)
    for stage in names[names.index(first) : names.index(last) + 1]:
        params = params_file.load()
        keys = {"ingest": params.corpus.files, "candidate": params.compare.kinds}
        for key in keys.get(stage, [None]):
            with printing():
                run_stage(stage, key)


def seqcnn_command(*arguments):
    """In this process. Returns the exit status."""
    with (
        mock.patch("sys.argv", ["seqcnn", *map(str, arguments)]),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return ending.value.code


def init_small(folder, *arguments):
    sets = [part for assignment in SMALL for part in ("--set", assignment)]
    assert seqcnn_command("init", folder, "--preset", "offline", *sets, *arguments) == 0


def start(folder, *command, **variables):
    return subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        env=environment() | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run(folder, *command, fails=False, **variables):
    process = start(folder, *command, **variables)
    output = process.communicate(timeout=400)[0]
    assert bool(process.returncode) == fails, output
    assert "Traceback" not in output
    return output


def stages_run(output):
    """By `dvc repro`, other than check, which always runs."""
    lines = [line for line in output.splitlines() if line.startswith("Running stage")]
    return [line.split("'")[1] for line in lines if "'check'" not in line]


def edit_params(folder, *assignments):
    path = folder / "params.yaml"
    tree = params_file.parse_yaml(path.read_bytes(), path.name)
    for assignment in assignments:
        params_file.assign(tree, assignment)
    path.write_text(params_file.write_yaml(tree), "utf-8")


def contents(folder):
    files = {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}
    assert files
    return files


def onnx_session(path):
    """Skips the rest of the test where onnxruntime cannot be had."""
    if sys.version_info >= (3, 15):
        pytest.importorskip("onnxruntime", reason="onnxruntime has no build for Python 3.15 yet")
    return import_module("onnxruntime").InferenceSession(path)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(answer):
    """Yields the URL of a server on loopback, which hands each GET and HEAD to `answer`."""
    methods = {"do_GET": answer, "do_HEAD": answer, "log_message": lambda *_: None}
    handler = type("Handler", (http.server.BaseHTTPRequestHandler,), methods)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def eventually(find, seconds=180, pause=0.3):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found
