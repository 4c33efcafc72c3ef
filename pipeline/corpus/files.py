"""Seeing to it that the user's files are there, and that no stage would delete one."""

import re
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.config.params import Corpus, Params


def check_files(corpus: Corpus) -> None:
    """A missing one passes if it can be downloaded, pulled by DVC, or made by a user's stage."""
    in_graph = re.split(r"""[\s\[\],"']+""", Path("dvc.yaml").read_text("utf-8"))
    for key, name in corpus.files.items():
        will_come = name in corpus.downloads or name in in_graph or Path(f"{name}.dvc").exists()
        if not (Path(name).exists() or will_come):
            raise InputError(
                f"{name} does not exist (looking from {Path.cwd()}). Correct corpus.files.{key}."
            )


def check_apart(params: Params, outs: list[Path]) -> None:
    """DVC deletes a stage's outputs before it runs the stage."""
    inputs = *params.corpus.files.values(), *params.classic.lexicons, *params.pretrained_vectors
    for name in filter(None, (*inputs, *params.pretrained.models, params.segment.pipeline)):
        if out := next((o for o in outs if Path(name).resolve().is_relative_to(o.resolve())), None):
            raise InputError(
                f"{name} is an input, but each run may replace {out}. "
                "Copy it to another place, and give that in params.yaml."
            )
