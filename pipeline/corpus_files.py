"""Seeing to it that the files in `corpus.files` are there, since DVC starts no stage without."""

import re
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.params import Corpus


def check_files(corpus: Corpus) -> None:
    """A missing one passes if it can be downloaded, pulled by DVC, or made by a user's stage."""
    in_graph = re.split(r"""[\s\[\],"']+""", Path("dvc.yaml").read_text("utf-8"))
    for key, name in corpus.files.items():
        will_come = name in corpus.downloads or name in in_graph or Path(f"{name}.dvc").exists()
        if not (Path(name).exists() or will_come):
            raise InputError(
                f"{name} does not exist (looking from {Path.cwd()}). Correct corpus.files.{key}."
            )
