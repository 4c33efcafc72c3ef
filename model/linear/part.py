"""The linear model over n-grams."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from seqcnn.model.compute.arrays import Floats
from seqcnn.model.explain.explanation import spread
from seqcnn.model.export.graph import Graph
from seqcnn.model.linear.ngrams import Ngrams
from seqcnn.model.part import Part, State
from seqcnn.model.text.batch import Batch, Passage
from seqcnn.model.text.documents import Documents


@dataclass(frozen=True)
class LinearPart(Part):
    ngrams: Ngrams
    weights: Floats
    """[n-grams, classes]"""
    bias: Floats
    """[classes]"""

    def score(self, batch: Batch) -> Floats:
        margins = batch.in_blocks(lambda some: feature_matrix(self.ngrams, some) @ self.weights)
        return margins + self.bias

    def save(self) -> State:
        settings, arrays = self.ngrams.save()
        return State(settings, arrays | {"weights": self.weights, "bias": self.bias})

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(Ngrams.load(state), state.arrays["weights"], state.arrays["bias"])

    def explain(self, passage: Passage, contrast: Floats) -> Floats:
        """Exact: each n-gram's term, shared evenly among its occurrences and their words."""
        document = passage.documents
        features, found = self.ngrams.features(document), self.ngrams.at_tokens(document)
        terms = features.values * (self.weights[features.ids] @ contrast)
        starts, last = np.nonzero(found >= 0)
        _, which, counts = np.unique(found[starts, last], return_inverse=True, return_counts=True)
        shares = (terms[features.ids.argsort()] / counts)[which]
        return spread(shares, starts, last + 1, len(document.ids))

    def export(self, graph: Graph) -> str:
        ids = graph.input("ngrams", np.int64, "documents", "ngrams")
        values = graph.input("ngram_values", np.float32, "documents", "ngrams")
        weights = graph("Gather", np.pad(self.weights, ((0, 1), (0, 0))), ids)  # -1 finds zeros.
        return graph("Add", graph("Einsum", values, weights, equation="dn,dnc->dc"), self.bias)


def feature_matrix(ngrams: Ngrams, documents: Documents) -> csr_array:
    """[documents, n-grams]"""
    features = ngrams.features(documents)
    entries = features.values, features.ids, features.offsets.astype(np.int32)
    return csr_array(entries, shape=(len(documents), len(ngrams)))
