"""Fitting the linear model: a support vector machine for each class, on weighted n-grams.

Each class sees TF-IDF scaled by the square root of its own naive Bayes log ratio. That lies between
plain TF-IDF, which suits topics, and NBSVM (Wang and Manning, 2012), which suits sentiment.
"""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.documents import Documents
from seqcnn.model.linear import LinearModel, feature_matrix
from seqcnn.model.ngrams import Ngrams
from seqcnn.pipeline.console import progress
from seqcnn.pipeline.params import Linear

_MAX_WEIGHTS = 2**24
"""With many classes, fewer n-grams are kept, so that the weights stay within 64 MB."""


def fit_linear(
    documents: Documents, rows: Integers, targets: Flags, settings: Linear
) -> LinearModel:
    """`targets` is [rows, classes]."""
    order = np.random.default_rng(0).permutation(len(rows))
    tokens = np.diff(documents.token_offsets)[rows[order]].cumsum()
    sample = np.sort(order[: 1 + np.searchsorted(tokens, settings.max_tokens)])
    documents, targets = documents.take(rows[sample]), targets[sample]

    classes = targets.shape[1]
    ngrams = Ngrams.learn(
        documents, settings.longest_ngram, min(settings.max_ngrams, _MAX_WEIGHTS // classes)
    )
    features = feature_matrix(ngrams, documents)
    weights, bias = np.zeros((len(ngrams), classes), np.float32), np.zeros(classes, np.float32)
    opposites = classes == 2 and bool((targets.sum(1) == 1).all())
    machine = _Machine(features, settings.c)
    for k in progress(range(opposites, classes), "Linear model"):
        weights[:, k], bias[k] = machine.fit(targets[:, k])
    if opposites:
        weights, bias = (weights - weights[:, ::-1]) / 2, (bias - bias[::-1]) / 2
    return LinearModel(ngrams, weights, bias)


class _Machine:
    def __init__(self, features: csr_array, c: float) -> None:
        self._features, self._scaled = (
            features,
            csr_array(
                (features.data.astype(np.float64), features.indices, features.indptr),
                features.shape,
            ),
        )
        self._frequencies = np.bincount(features.indices, minlength=features.shape[1])
        self._squares = np.bincount(features.indices, features.data**2, features.shape[1])
        self._solver = LinearSVC(C=c, class_weight="balanced", dual=True, tol=0.01, random_state=0)

    def fit(self, members: Flags) -> tuple[Floats, float]:
        """One class's weights and bias."""
        features = self._features
        if members.all() or not members.any() or not features.nnz:
            return np.zeros(features.shape[1]), 2 * members.mean() - 1
        inside = np.bincount(features[members].indices, minlength=features.shape[1])
        ratios = _shares(inside) / _shares(self._frequencies - inside)
        scale = np.sqrt(np.abs(np.log(ratios)) + 1e-6)
        scale /= np.sqrt(self._squares @ scale**2 / len(members))  # Rows keep a mean square of 1.
        np.multiply(features.data, scale[features.indices], out=self._scaled.data)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._solver.fit(self._scaled, members)
        return self._solver.coef_[0] * scale, self._solver.intercept_[0]


def _shares(counts: Integers) -> Floats:
    return (counts + 1) / (counts + 1).sum()
