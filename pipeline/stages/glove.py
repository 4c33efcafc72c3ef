"""GloVe vectors, from train and unlabelled text. If no network reads them, there are none."""

import numpy as np

from seqcnn.model.files import write_json
from seqcnn.model.text.documents import Documents
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.glove import learn_vectors
from seqcnn.pipeline.words.vectors import WordVectors
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    vectors, costs = WordVectors([], np.empty((0, 1), np.float32)), list[float]()
    if params.needs_glove:
        corpus = [Documents.open(paths.word_ids_of(part)) for part in ("train", "unlabeled")]
        counts, settings = WordCounts.open(paths.word_counts), (params.glove, params.runtime)
        vectors, costs = learn_vectors(corpus, counts, *settings, job.checkpoints)
    folder = job.folder(paths.glove.parent)
    vectors.save(folder / paths.glove.name)
    vectors.save_as_text(folder / "glove.txt")
    curve = [{"epoch": epoch, "cost": cost} for epoch, cost in enumerate(costs, 1)]
    write_json(job.file(paths.plots / "glove.json"), curve)
