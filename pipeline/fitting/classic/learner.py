"""Each classic kind's features and head."""

from functools import cached_property
from typing import Any

import numpy as np

from seqcnn.model.classic.features import Topics
from seqcnn.model.classic.heads import Affine, HiddenLayer
from seqcnn.model.classic.paragraph_vectors import ParagraphVectors
from seqcnn.model.classic.part import ClassicPart
from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.cores import core_count
from seqcnn.model.kinds import FEATURE_KINDS
from seqcnn.model.text.batch import Batch, Examples
from seqcnn.model.text.documents import Documents
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.fitting.classic import features, heads
from seqcnn.pipeline.fitting.learner import OneShotLearner


class ClassicLearner(OneShotLearner):
    """What needs no labels is learnt once, from all the text."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._vectors: dict[int, Floats] = {}

    @staticmethod
    def is_wanted(params: Params) -> bool:
        return params.model.kind in FEATURE_KINDS

    def learn(self, examples: Examples) -> ClassicPart:
        params, settings, task = self.params, self.params.classic, self.dataset.task
        sample = examples.sample(params.linear.max_tokens)
        documents, targets = sample.gather(), sample.targets > 0.5
        if params.model.kind in ("lda", "paragraph_vectors"):
            layer = heads.fit_layers(self._infer(sample.rows), targets, task)
            return ClassicPart(self._learnt, Affine(*layer))
        if params.model.kind == "bow_forest":
            bag = features.commonest_words(documents, settings.max_words)
            workers = params.runtime.workers or core_count()
            forest = heads.fit_forest(bag(documents), targets, settings.trees, workers)
            return ClassicPart(bag, forest)
        counts = features.hand_made(documents, targets, self.dataset.tokenizer.vocabulary, settings)
        hidden = [settings.hidden_units] if params.model.kind == "features_hidden" else []
        layers = heads.fit_layers(counts(documents), targets, task, *hidden)
        return ClassicPart(counts, HiddenLayer(*layers) if hidden else Affine(*layers))

    @cached_property
    def _learnt(self) -> Topics | ParagraphVectors:
        dataset, tokens = self.dataset, self.params.linear.max_tokens
        first = Batch.of(dataset.train.documents, []).sample(tokens).gather()
        parts = [first, dataset.unlabeled.sample(tokens - len(first.ids)).gather()]
        is_lda = self.params.model.kind == "lda"
        learn = features.learn_topics if is_lda else features.learn_paragraph_vectors
        return learn(Documents.concatenate(parts), self.params.classic)

    def _infer(self, rows: Integers) -> Floats:
        """As for unseen text. That is slow, so each document's features are kept."""
        if len(new := np.setdiff1d(rows, list(self._vectors))):
            vectors = self._learnt(self.dataset.train.documents.take(new))
            self._vectors.update(zip(new, vectors, strict=True))
        return np.stack([self._vectors[row] for row in rows])
