"""Any classic kind, from examples."""

from functools import cached_property

import numpy as np

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.classic import FeatureModel
from seqcnn.model.classic.features import Topics
from seqcnn.model.classic.paragraph_vectors import ParagraphVectors
from seqcnn.model.cores import core_count
from seqcnn.model.documents import Documents
from seqcnn.model.linear import LinearModel
from seqcnn.model.vocabulary import Vocabulary
from seqcnn.pipeline.classic import features, heads
from seqcnn.pipeline.classic.linear import METHODS, fit_linear, sample_rows
from seqcnn.pipeline.params import Params


class ClassicFitter:
    """Fits on any rows of `documents`. What needs no labels is learnt once, from all the text."""

    def __init__(
        self,
        kind: str,
        params: Params,
        vocabulary: Vocabulary,
        documents: Documents,
        unlabeled: Documents,
    ) -> None:
        self._kind, self._params, self._vocabulary = kind, params, vocabulary
        self._documents, self._unlabeled = documents, unlabeled
        self._vectors: dict[int, Floats] = {}

    def fit(self, rows: Integers, targets: Flags) -> LinearModel | FeatureModel:
        params, settings = self._params, self._params.classic
        if self._kind in METHODS:
            return fit_linear(self._documents, rows, targets, params.linear, self._kind)
        sample = sample_rows(self._documents, rows, params.linear.max_tokens)
        rows, targets = rows[sample], targets[sample]
        if self._kind in ("lda", "paragraph_vectors"):
            return FeatureModel(self._learnt, heads.fit_logistic(self._infer(rows), targets))

        documents = self._documents.take(rows)
        if self._kind == "bow_forest":
            bag = features.commonest_words(documents, settings.max_words)
            workers = params.runtime.workers or core_count()
            return FeatureModel(
                bag, heads.fit_forest(bag(documents), targets, settings.trees, workers)
            )
        counts = features.hand_made(documents, targets, self._vocabulary, settings)
        if self._kind == "features_hidden":
            layer = heads.fit_hidden_layer(counts(documents), targets, settings.hidden_units)
            return FeatureModel(counts, layer)
        return FeatureModel(counts, heads.fit_logistic(counts(documents), targets))

    @cached_property
    def _learnt(self) -> Topics | ParagraphVectors:
        parts, tokens = [], self._params.linear.max_tokens
        for part in (self._documents, self._unlabeled):
            parts.append(part.take(sample_rows(part, np.arange(len(part)), tokens)))
            tokens -= len(parts[-1].ids)
        learn = features.learn_topics if self._kind == "lda" else features.learn_paragraph_vectors
        return learn(Documents.concatenate(parts), self._params.classic)

    def _infer(self, rows: Integers) -> Floats:
        """As for unseen text. That is slow, so each document's features are kept."""
        if len(new := np.setdiff1d(rows, list(self._vectors))):
            self._vectors.update(zip(new, self._learnt(self._documents.take(new)), strict=True))
        return np.stack([self._vectors[row] for row in rows])
