"""Logistic regression on the encoders' vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from seqcnn.model.compute.arrays import Floats, Targets
from seqcnn.model.pretrained.head import Head
from seqcnn.model.task import Task

_MOST_STEPS = 200
_NEIGHBOURS, _ROWS_AT_ONCE = 10, 1024


class Restraint(NamedTuple):
    c: float = 10.0
    """Lower is more regularised."""
    others: float = 1.0
    """The scale of the other encoders' vectors, beside the first's."""


USUAL = Restraint()


def fit_head(
    vectors: Sequence[Floats],
    targets: Targets,
    task: Task,
    counts: Floats | None = None,
    restraint: Restraint = USUAL,
) -> Head:
    """`vectors` has each encoder's [documents, features]. A document weighs as `counts` says."""
    joined, classes = np.hstack(vectors), len(task.classes)
    spreads = (np.linalg.norm(own - own.mean(0), axis=1).mean() for own in vectors)
    scale = np.repeat([1 / max(own, 1e-3) for own in spreads], [own.shape[1] for own in vectors])
    scale[vectors[0].shape[1] :] *= restraint.others
    centre, scale, c = joined.mean(0), scale.astype(np.float32), restraint.c
    features = (joined - centre) * scale
    weighing = (np.ones(len(joined)) if counts is None else counts)[:, None]

    def loss_and_slope(point: Floats) -> tuple[float, Floats]:
        bias, weights = np.split(point.reshape(-1, classes), [1])
        logits = features @ weights.astype(np.float32) + bias
        misses = weighing * (task.probabilities(logits) - targets)
        slope = np.vstack([misses.sum(0), features.T @ misses.astype(np.float32) + weights / c])
        loss = task.losses(logits, targets) @ weighing[:, 0] + (weights**2).sum() / (2 * c)
        return float(loss), slope.ravel()

    start = np.vstack([task.prior(targets), np.zeros((len(centre), classes))]).ravel()
    options = {"maxiter": _MOST_STEPS, "ftol": 1e-5}
    best = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options=options).x
    [bias], weights = np.split(best.reshape(-1, classes).astype(np.float32), [1])
    return Head(centre, scale, weights, bias)


def guess_labels(head: Head, vectors: Floats, task: Task) -> Floats:
    """[documents, classes]: each one's probabilities, averaged with its nearest neighbours'."""
    own, features = task.probabilities(head.score(vectors)), head.features(vectors)
    features /= np.linalg.norm(features, axis=1, keepdims=True).clip(1e-6)
    count, around = min(_NEIGHBOURS, len(features)), []
    for first in range(0, len(features), _ROWS_AT_ONCE):
        likeness = features[first : first + _ROWS_AT_ONCE] @ features.T
        around.append(own[np.argpartition(likeness, -count)[:, -count:]].mean(1))
    return task.decide((own + np.vstack(around)) / 2 - 0.5).astype(np.float32)
