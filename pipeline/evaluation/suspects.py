"""Likely wrong labels, by the scores of linear models that have not seen their documents.

A label that the model disagrees with is far more often the model's mistake. So the share of wrong
labels is estimated first: a label is drawn from the model's probabilities, and then, in that share
of cases, swapped for another at random. Only the disagreements that a swap explains better than the
model's own doubt are listed.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.task import Task

_ENOUGH_SCORES = 500_000
USUAL_SCALE, _CLEAN_LABELS = 2.5, 20
"""Before the evidence: the logit of a margin of 1, and so many labels that were not swapped."""


@dataclass(frozen=True)
class Suspects:
    estimate: int
    """How many documents have a wrong label. Not all of them can be told."""
    rows: Integers
    """[suspects], the most doubtful first."""
    suggested: Flags
    """[suspects, classes]"""
    probability: Floats
    """[suspects]: that the labels are right as they stand."""


def weigh_labels(scores: Floats, targets: Flags, task: Task) -> Suspects:
    """With several labels a text, each yes or no is a label of its own."""
    one_class, prior = not task.multilabel, np.log(targets.sum(0) + 1)
    rivals = targets.shape[1] - 1 if one_class else 1

    def probabilities(point: Floats, rows: slice) -> Floats:
        logits = USUAL_SCALE * np.exp(point[1]) * scores[rows] + point[2] * (prior - prior.mean())
        return task.probabilities(logits + point[3])

    def chances(point: Floats, rows: slice) -> tuple[Floats, Floats]:
        """Of each label as it stands: by being right, and by being swapped."""
        found, wanted, swapped = probabilities(point, rows), targets[rows], expit(point[0])
        own = found[wanted][:, None] if one_class else np.where(wanted, found, 1 - found)
        return (1 - swapped) * own, swapped * (1 - own) / rivals

    def loss(point: Floats) -> float:
        kept, swapped = chances(point, slice(None, None, 1 + scores.size // _ENOUGH_SCORES))
        expected = point[1:] @ point[1:] / 2 + _CLEAN_LABELS * np.logaddexp(0, point[0])
        return expected - np.log(kept + swapped).sum()

    bounds = [(-20, -1), *[(-10, 10)] * 3]
    best = minimize(loss, [-4, 0, 0, 0], method="L-BFGS-B", bounds=bounds).x
    kept, swapped = chances(best, slice(None))
    right = (kept / (kept + swapped)).prod(1)
    found, estimate = probabilities(best, slice(None)), round((1 - right).sum())
    suggested = task.decide(found - 0.5)
    rows = np.argsort(right, kind="stable")[:estimate]
    rows = rows[(right[rows] < 0.5) & (suggested != targets).any(1)[rows]]
    return Suspects(estimate, rows, suggested[rows], right[rows])
