"""What is nearly all start-up. Each figure is the median of three new processes."""

import shutil
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from harness import Rows, median_seconds, run, workspace
from shapes import corpus_of

from seqcnn.pipeline import paths


def times(arguments: Namespace, imdb: Path) -> Rows:
    def seconds(*command: object, folder: Path = Path(), **variables: str) -> str:
        return f"{median_seconds(*command, folder=folder, **variables):.2f}"

    yield ["`seqcnn --help`", seconds("seqcnn", "--help")]
    small = workspace(arguments.work / "speed/whole", corpus_of(arguments, "small"))
    yield ["`dvc repro` on 200 documents", seconds("dvc", "repro", "--force", folder=small)]
    yield ["`dvc repro` with nothing to do", seconds("dvc", "repro", folder=small)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "one.txt").write_text("A slow start. But what an ending!\n")
        predict = "predict", imdb / paths.CLASSIFIER, folder / "one.txt", "--lines"
        yield ["`seqcnn predict` on one text", seconds("seqcnn", *predict)]
        _copy_read_only(folder / "seqcnn")
        command = sys.executable, "-m", "seqcnn", *predict
        first = run(*command, folder=folder, XDG_CACHE_HOME=name).seconds
        later = seconds(*command, folder=folder, XDG_CACHE_HOME=name)
        yield ["The same from a read-only install", f"{later}, and {first:.1f} the first time"]


def _copy_read_only(package: Path) -> None:
    """A file in the place of each __pycache__ stops even root from writing there."""
    root, ignore = Path(__file__).parent.parent, shutil.ignore_patterns("__pycache__")
    for source, target in (("app", ""), ("model", "model"), ("pipeline", "pipeline")):
        shutil.copytree(root / source, package / target, ignore=ignore)
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
