"""Ways from [documents, n-grams] features to the weights of a linear model."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.log import progress
from seqcnn.model.task import Task

type Solution = tuple[Floats, Floats]
"""[n-grams, classes] weights, and a bias."""

_OWN_WEIGHT = 0.5
"""NBSVM's beta: how far a weight is the machine's own, and not naive Bayes's."""


@dataclass(frozen=True)
class Problem:
    features: csr_array
    targets: Flags
    task: Task
    c: float

    def each_class(self, fit: Callable[[Flags], tuple[Floats, float]]) -> Solution:
        """Each against the rest. Two opposite classes need only one fit."""
        targets, classes = self.targets, len(self.task.classes)
        weights = np.zeros((self.features.shape[1], classes), np.float32)
        bias, opposites = 2 * targets.mean(0) - 1, classes == 2 and not self.task.multilabel
        for k in progress(range(opposites, classes), "Linear model"):
            if self.features.nnz and targets[:, k].any() and not targets[:, k].all():
                weights[:, k], bias[k] = fit(targets[:, k])
        if opposites:
            halves = np.array([-0.5, 0.5])
            return weights[:, 1:] * halves, bias[1] * halves
        return weights, bias

    def ratios(self, members: Flags) -> Floats:
        """Naive Bayes's log ratios, from the documents in which each n-gram stands."""
        inside = np.bincount(self.features[members].indices, minlength=len(self._frequencies))
        return np.log(_shares(inside) / _shares(self._frequencies - inside))

    def separate(
        self, members: Flags, scale: Floats | None = None, class_weight: str | None = None
    ) -> tuple[Floats, float]:
        """By a support vector machine, on the features times `scale`."""
        features = self.features
        if scale is not None:
            entries = features.data * scale[features.indices], features.indices, features.indptr
            features = csr_array(entries, features.shape)
        machine = LinearSVC(
            C=self.c, class_weight=class_weight, dual=True, tol=0.01, random_state=0
        )
        return _fit(machine, features, members)

    @cached_property
    def _frequencies(self) -> Integers:
        return np.bincount(self.features.indices, minlength=self.features.shape[1])


def logistic(problem: Problem) -> Solution:
    solver = LogisticRegression(alpha=1 / problem.c, solver="newton-cg", tol=1e-6)
    return problem.each_class(lambda members: _fit(solver, problem.features, members))


def svm(problem: Problem) -> Solution:
    return problem.each_class(problem.separate)


def naive_bayes(problem: Problem) -> Solution:
    if problem.task.multilabel or not (problem.targets.any(0).all() and problem.features.nnz):
        return problem.each_class(lambda m: (problem.ratios(m), np.log(m.sum() / (~m).sum())))
    bayes = MultinomialNB().fit(problem.features, problem.targets.argmax(1))
    return (bayes.feature_log_prob_ - bayes.feature_log_prob_.mean(0)).T, bayes.class_log_prior_


def nbsvm(problem: Problem) -> Solution:
    """After Wang and Manning (2012)."""

    def fit(members: Flags) -> tuple[Floats, float]:
        weights, bias = problem.separate(members, scale := problem.ratios(members))
        mixed = (1 - _OWN_WEIGHT) * np.abs(weights).mean() + _OWN_WEIGHT * weights
        return mixed * scale, _OWN_WEIGHT * bias

    return problem.each_class(fit)


def half_nbsvm(problem: Problem) -> Solution:
    """Scaled by the root of the ratios: between TF-IDF, for topics, and NBSVM, for sentiment."""
    features = problem.features
    squares = np.bincount(features.indices, features.data**2, features.shape[1])

    def fit(members: Flags) -> tuple[Floats, float]:
        scale = np.sqrt(np.abs(problem.ratios(members)) + 1e-6)
        scale /= np.sqrt(squares @ scale**2 / len(members))  # Rows keep a mean square of 1.
        weights, bias = problem.separate(members, scale, "balanced")
        return weights * scale, bias

    return problem.each_class(fit)


def _fit(solver: Any, features: csr_array, members: Flags) -> tuple[Floats, float]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        solver.fit(features, members)
    return solver.coef_[0], solver.intercept_[0]


def _shares(counts: Integers) -> Floats:
    return (counts + 1) / (counts + 1).sum()
