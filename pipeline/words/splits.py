"""The documents that a classifier may learn from."""

from functools import partial

import numpy as np

from seqcnn.model.text.batch import Batch
from seqcnn.model.text.documents import Documents
from seqcnn.model.text.vocabulary import Vocabulary
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.shards import encode_shards, read_texts
from seqcnn.pipeline.workspace.paths import Paths

PARTS = "train", "dev", "unlabeled"


def read_batches(paths: Paths, vocabulary: Vocabulary) -> dict[str, Batch]:
    """Each part, with the ids of any vocabulary. The large ones are mapped, not read."""
    ids = vocabulary.ids(WordCounts.open(paths.word_counts).words)

    def batch(part: str) -> Batch:
        if part == "dev":
            documents = encode_shards(paths, part, vocabulary)
        else:
            documents = Documents.open(paths.word_ids_of(part), ids)
        return Batch(documents, np.arange(len(documents)), partial(read_texts, paths, part))

    return {part: batch(part) for part in PARTS}
