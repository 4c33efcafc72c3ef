"""Runs first and every time: params and files are checked, and each stage gets a fingerprint.

A stage depends on its fingerprint, so it reruns when its installed code changes. The fingerprint
also has the params of `corpus` that the stage reads: DVC could watch those only as the whole
section, or by failing wherever a user leaves one out.
"""

import pkgutil
import shutil
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.model.files import write_json
from seqcnn.pipeline import paths, stages
from seqcnn.pipeline.downloads import download
from seqcnn.pipeline.fingerprints import code_fingerprint, source_fingerprint
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import CORPUS_GLOVE, Corpus, Params


def run(params: Params, outputs: Outputs) -> None:
    _provide_files(params.corpus)
    corpus, pipeline = params.corpus, params.segment.pipeline
    pretrained = sorted({channel.source for channel in params.channels.values()} - {CORPUS_GLOVE})
    unseen = {
        "split": [corpus.label_separator],
        "segment": [corpus.language, *map(source_fingerprint, filter(None, ["spacy", pipeline]))],
        "channels": list(map(source_fingerprint, pretrained)),
        "train": [corpus.language, corpus.text_columns, corpus.id_column],
    }
    for abandoned in paths.SCRATCH.iterdir():  # By a stage that was killed.
        shutil.rmtree(abandoned)
    folder = outputs.folder(paths.FINGERPRINTS)
    for _, stage, _ in pkgutil.iter_modules(stages.__path__):
        code = code_fingerprint(f"{stages.__name__}.{stage}")
        write_json(folder / stage, {"code": code, "inputs": unseen.get(stage, [])})


def _provide_files(corpus: Corpus) -> None:
    """DVC will not start ingest without them, but may itself pull one, or run a stage for it."""
    graph = Path("dvc.yaml").read_text("utf-8")
    for key, name in corpus.files.items():
        if Path(name).exists():
            continue
        if name in corpus.downloads:
            download(corpus.downloads[name], Path(name))
        elif name not in graph and not Path(f"{name}.dvc").exists():
            raise InputError(
                f"{name} does not exist (looking from {Path.cwd()}). "
                f"Correct corpus.files.{key} in params.yaml."
            )
