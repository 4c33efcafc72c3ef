"""Ways from [documents, n-grams] features to the weights of a linear model."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.pipeline.console import progress

type Solver = Callable[[csr_array, Flags, float], tuple[Floats, Floats]]
"""From features, [documents, classes] targets and C, to [n-grams, classes] weights and a bias."""
_OWN_WEIGHT = 0.5
"""NBSVM's beta: how far a weight is the machine's own, and not naive Bayes's."""


def logistic(features: csr_array, targets: Flags, c: float) -> tuple[Floats, Floats]:
    solver = LogisticRegression(alpha=1 / c, solver="newton-cg", tol=1e-6)
    return _each_class(features, targets, lambda members: _fit(solver, features, members))


def svm(features: csr_array, targets: Flags, c: float) -> tuple[Floats, Floats]:
    return _each_class(features, targets, lambda members: _fit(_machine(c), features, members))


def naive_bayes(features: csr_array, targets: Flags, _: float) -> tuple[Floats, Floats]:
    if (targets.sum(1) == 1).all() and targets.any(0).all() and features.nnz:
        bayes = MultinomialNB().fit(features, targets.argmax(1))
        return (bayes.feature_log_prob_ - bayes.feature_log_prob_.mean(0)).T, bayes.class_log_prior_
    ratios = _Ratios(features)
    return _each_class(features, targets, lambda m: (ratios.of(m), np.log(m.sum() / (~m).sum())))


def nbsvm(features: csr_array, targets: Flags, c: float) -> tuple[Floats, Floats]:
    """After Wang and Manning (2012)."""
    ratios = _Ratios(features)

    def fit(members: Flags) -> tuple[Floats, float]:
        scale = ratios.of(members)
        weights, bias = _fit(_machine(c), ratios.scaled(scale), members)
        mixed = (1 - _OWN_WEIGHT) * np.abs(weights).mean() + _OWN_WEIGHT * weights
        return mixed * scale, _OWN_WEIGHT * bias

    return _each_class(features, targets, fit)


def half_nbsvm(features: csr_array, targets: Flags, c: float) -> tuple[Floats, Floats]:
    """Scaled by the root of the ratios: between TF-IDF, for topics, and NBSVM, for sentiment."""
    ratios = _Ratios(features)
    squares = np.bincount(features.indices, features.data**2, features.shape[1])

    def fit(members: Flags) -> tuple[Floats, float]:
        scale = np.sqrt(np.abs(ratios.of(members)) + 1e-6)
        scale /= np.sqrt(squares @ scale**2 / len(members))  # Rows keep a mean square of 1.
        weights, bias = _fit(_machine(c, "balanced"), ratios.scaled(scale), members)
        return weights * scale, bias

    return _each_class(features, targets, fit)


def _each_class(
    features: csr_array, targets: Flags, fit: Callable[[Flags], tuple[Floats, float]]
) -> tuple[Floats, Floats]:
    """Each against the rest. Two opposite classes need only one fit."""
    classes = targets.shape[1]
    weights, bias = np.zeros((features.shape[1], classes), np.float32), 2 * targets.mean(0) - 1
    opposites = classes == 2 and bool((targets.sum(1) == 1).all())
    for k in progress(range(opposites, classes), "Linear model"):
        if features.nnz and targets[:, k].any() and not targets[:, k].all():
            weights[:, k], bias[k] = fit(targets[:, k])
    if opposites:
        halves = np.array([-0.5, 0.5])
        return weights[:, 1:] * halves, bias[1] * halves
    return weights, bias


def _machine(c: float, class_weight: str | None = None) -> LinearSVC:
    return LinearSVC(C=c, class_weight=class_weight, dual=True, tol=0.01, random_state=0)


def _fit(solver: Any, features: csr_array, members: Flags) -> tuple[Floats, float]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        solver.fit(features, members)
    return solver.coef_[0], solver.intercept_[0]


class _Ratios:
    """Naive Bayes's log ratios, from the documents in which each n-gram stands."""

    def __init__(self, features: csr_array) -> None:
        self._features = features
        self._frequencies = np.bincount(features.indices, minlength=features.shape[1])

    def of(self, members: Flags) -> Floats:
        inside = np.bincount(self._features[members].indices, minlength=len(self._frequencies))
        return np.log(_shares(inside) / _shares(self._frequencies - inside))

    def scaled(self, scale: Floats) -> csr_array:
        features = self._features
        entries = features.data * scale[features.indices], features.indices, features.indptr
        return csr_array(entries, features.shape)


def _shares(counts: Integers) -> Floats:
    return (counts + 1) / (counts + 1).sum()
