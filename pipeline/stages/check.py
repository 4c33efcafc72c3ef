"""Runs first and every time: params and files are checked, and each stage gets a fingerprint.

A stage depends on its fingerprint, so it reruns when its installed code changes. The fingerprint
also has the params of `corpus` that the stage reads: DVC could watch those only as the whole
section, or by failing wherever a user leaves one out.
"""

import pkgutil
import shutil
from pathlib import Path

from seqcnn.model.files import write_json
from seqcnn.pipeline import paths, stages
from seqcnn.pipeline.corpus_files import check_files
from seqcnn.pipeline.downloads import download
from seqcnn.pipeline.fingerprints import code_fingerprint, source_fingerprint
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import CORPUS_GLOVE, Params


def run(params: Params, outputs: Outputs) -> None:
    corpus, pipeline = params.corpus, params.segment.pipeline
    check_files(corpus)
    for name, url in corpus.downloads.items():
        if name in corpus.files.values() and not Path(name).exists():
            download(url, Path(name))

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
