"""`seqcnn similar`: the documents of a file that are nearest to some texts."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from seqcnn.commands.sources import Source
from seqcnn.model.classifier import Classifier
from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.records import mend


def find_similar(
    classifier: Classifier, blocks: Iterable[Source], queries: list[str], top: int
) -> pl.DataFrame:
    """Only the best so far are kept, so the file may be of any size."""
    wanted = classifier.embed(queries)
    if not wanted.any(1).all():
        raise InputError(f"Text {wanted.any(1).argmin() + 1} has no words to compare. Give some.")
    scores = np.empty((len(queries), 0), np.float32)
    found = np.empty((len(queries), 0, 2), object)
    for block in blocks:
        vectors = classifier.embed(block.texts)
        documents = np.array([block.ids, block.texts], object).T[vectors.any(1)]
        new = wanted @ vectors[vectors.any(1)].T
        nearest = np.argsort(-new, 1, kind="stable")[:, :top]
        scores = np.hstack([scores, np.take_along_axis(new, nearest, 1)])
        found = np.hstack([found, documents[nearest]])
        best = np.arange(len(queries))[:, None], np.argsort(-scores, 1, kind="stable")[:, :top]
        scores, found = scores[best], found[best]
    query, rank = np.indices(scores.shape).reshape(2, -1) + 1
    ids, texts = (
        pl.Series(list(map(mend, column)), dtype=pl.String) for column in found.reshape(-1, 2).T
    )
    similarity = scores.ravel().astype(float).round(6)
    return pl.DataFrame(
        {"query": query, "rank": rank, "id": ids, "similarity": similarity, "text": texts}
    )
