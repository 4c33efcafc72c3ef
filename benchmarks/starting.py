"""What is nearly all start-up. Each figure is the median of three new processes."""

import shutil
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from harness import PATHS, Rows, median_seconds, run, workspace
from shapes import corpus_of

_WEIGHT = "import torch; w = torch.ones(9); w.grad = w.clone();"
_OPTIMIZERS = {
    "our optimizer": "from seqcnn.model.training.optimizer import TrainSettings, WeightOptimizer;"
    "WeightOptimizer([w], TrainSettings()).step([w.grad], 0.1)",
    "`torch.optim.AdamW`": "torch.optim.AdamW([w], fused=True).step()",
}


def times(arguments: Namespace, imdb: Path) -> Rows:
    def seconds(*command: object, folder: Path = Path(), **variables: str) -> str:
        return f"{median_seconds(*command, folder=folder, **variables):.2f}"

    yield ["`seqcnn --help`", seconds("seqcnn", "--help")]
    small = workspace(arguments.work / "speed/whole", corpus_of(arguments, "small"))
    yield ["`dvc repro` on 200 documents", seconds("dvc", "repro", "--force", folder=small)]
    yield ["`dvc repro` with nothing to do", seconds("dvc", "repro", folder=small)]
    for name, step in _OPTIMIZERS.items():
        yield [
            f"Importing torch, and one step of {name}",
            seconds(sys.executable, "-c", _WEIGHT + step),
        ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "one.txt").write_text("A slow start. But what an ending!\n")
        predict = "predict", imdb / PATHS.classifier, folder / "one.txt", "--lines"
        yield ["`seqcnn predict` on one text", seconds("seqcnn", *predict)]
        _copy_read_only(folder / "seqcnn")
        command = sys.executable, "-m", "seqcnn", *predict
        first = run(*command, folder=folder, XDG_CACHE_HOME=name).seconds
        later = seconds(*command, folder=folder, XDG_CACHE_HOME=name)
        yield ["The same from a read-only install", f"{later}, and {first:.1f} the first time"]


def _copy_read_only(package: Path) -> None:
    """A file in the place of each __pycache__ stops even root from writing there."""
    source = Path(__file__).parent.parent / "src/seqcnn"
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
