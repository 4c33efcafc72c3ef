"""The linear model over n-grams that is blended with the network."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from seqcnn.model.arrays import Floats
from seqcnn.model.documents import Documents
from seqcnn.model.ngrams import Ngrams


@dataclass(frozen=True)
class LinearModel:
    ngrams: Ngrams
    weights: Floats
    """[n-grams, classes]"""
    bias: Floats
    """[classes]"""

    def score(self, documents: Documents) -> Floats:
        """[documents, classes] margins."""
        return feature_matrix(self.ngrams, documents) @ self.weights + self.bias


def feature_matrix(ngrams: Ngrams, documents: Documents) -> csr_array:
    """[documents, n-grams]"""
    features = ngrams.features(documents)
    entries = features.values, features.ids, features.offsets.astype(np.int32)
    return csr_array(entries, shape=(len(documents), len(ngrams)))
