"""GloVe (Pennington, Socher and Manning, 2014), the same at any number of threads."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from seqcnn.model.documents import Documents
from seqcnn.model.errors import InputError
from seqcnn.pipeline.console import progress, say
from seqcnn.pipeline.glove.counting import BANDS, Concordance
from seqcnn.pipeline.glove.training import GloveModel
from seqcnn.pipeline.params import Glove
from seqcnn.pipeline.word_counts import WordCounts
from seqcnn.pipeline.word_vectors import WordVectors


def learn_vectors(
    corpus: list[Documents], counts: WordCounts, settings: Glove, workers: int
) -> tuple[WordVectors, list[float]]:
    """The vectors of the common words, and the cost in each epoch."""
    words = counts.at_least(settings.min_count)[: settings.max_words]
    if len(words) < 2:
        raise InputError(
            f"Fewer than two words occur {settings.min_count} times in the corpus. "
            "Add documents, or lower glove.min_count in params.yaml."
        )
    model, costs = GloveModel(len(words), settings), []
    with ThreadPoolExecutor(workers) as threads:
        count = partial(Concordance(corpus, len(words), settings.window).count, seed=settings.seed)
        bands = list(progress(threads.map(count, range(BANDS)), "Counting pairs", BANDS))
        del count
        for epoch in progress(range(1, settings.epochs + 1), "GloVe"):
            costs.append(model.train_epoch(epoch, bands, threads))
            if not math.isfinite(costs[-1]):
                raise InputError(
                    f"GloVe diverged in epoch {epoch}. Lower glove.learning_rate in params.yaml."
                )
    pairs = sum(len(band.counts) for band in bands)
    say(f"{len(words):,} vectors from {pairs:,} pairs, at a cost of {costs[-1]:.4f}")
    return WordVectors(words, model.vectors()), costs
