"""GloVe (Pennington, Socher and Manning, 2014), the same at any number of workers."""

from concurrent.futures import ThreadPoolExecutor

from seqcnn.model.compute.cores import core_count
from seqcnn.model.errors import InputError
from seqcnn.model.log import log, progress
from seqcnn.model.text.documents import Documents
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.pipeline.config.params import Glove, Runtime
from seqcnn.pipeline.execution.workers import Workers
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.glove.counting import count_pairs
from seqcnn.pipeline.words.glove.training import GloveModel
from seqcnn.pipeline.words.vectors import WordVectors


def learn_vectors(
    corpus: list[Documents],
    counts: WordCounts,
    settings: Glove,
    runtime: Runtime,
    checkpoints: Checkpoints,
) -> tuple[WordVectors, list[float]]:
    """The vectors of the common words, and the cost in each epoch."""
    words = counts.at_least(settings.min_count)[: settings.max_words]
    if len(words) < 2:
        raise InputError(
            f"Fewer than two words occur {settings.min_count} times, in two texts or more. "
            "Add documents, or lower glove.min_count in params.yaml."
        )
    workers = Workers(runtime.workers or core_count(), runtime.scheduler, threads=True)
    bands = count_pairs(corpus, len(words), settings, workers, checkpoints)

    model, costs = GloveModel(len(words), settings), []
    if saved := checkpoints.load("GloVe"):
        model.rows[:], costs = saved
        log.info(f"Resuming GloVe after {len(costs)} epochs")
    with ThreadPoolExecutor(workers.count) as threads:
        for epoch in progress(range(len(costs) + 1, settings.epochs + 1), "GloVe"):
            costs.append(model.train_epoch(epoch, bands, threads))
            checkpoints.save("GloVe", (model.rows, costs))
    pairs = sum(map(len, bands))
    log.info(f"{len(words):,} vectors from {pairs:,} pairs, at a cost of {costs[-1]:.4f}")
    return WordVectors(words, model.vectors()), costs
