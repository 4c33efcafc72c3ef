"""Likely wrong labels, by the scores of a linear model that has not seen their documents.

A label that the model disagrees with is far more often the model's mistake. So the share of wrong
labels is estimated first: a label is drawn from the model's probabilities, and then, in that share
of cases, swapped for another at random. Only the disagreements that a swap explains better than the
model's own doubt are listed.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.documents import NO_LIMITS, Documents
from seqcnn.pipeline.classic.linear import fit_linear
from seqcnn.pipeline.console import progress
from seqcnn.pipeline.holdout import folds_of
from seqcnn.pipeline.params import Linear

_FOLDS, _TOKENS_AT_ONCE, _ENOUGH_SCORES = 3, 2**20, 500_000
_USUAL_SCALE, _CLEAN_LABELS = 2.5, 20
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


def find_suspects(
    documents: Documents, targets: Flags, links: Integers, settings: Linear
) -> Suspects:
    """Documents with the same link, such as copies, never vouch for each other."""
    scores, folds = np.zeros(targets.shape, np.float32), folds_of(targets, links, _FOLDS)
    for held in progress(folds, "Checking labels"):
        model = fit_linear(documents, np.flatnonzero(~held), targets[~held], settings)
        batches = documents.batches(np.flatnonzero(held), NO_LIMITS, _TOKENS_AT_ONCE)
        scores[held] = np.concatenate(list(map(model.score, batches)))
    return weigh_labels(scores, targets)


def weigh_labels(scores: Floats, targets: Flags) -> Suspects:
    """With several labels a text, each yes or no is a label of its own."""
    one_class, prior = (targets.sum(1) == 1).all(), np.log(targets.sum(0) + 1)
    rivals = targets.shape[1] - 1 if one_class else 1

    def probabilities(point: Floats, rows: slice) -> Floats:
        logits = _USUAL_SCALE * np.exp(point[1]) * scores[rows] + point[2] * (prior - prior.mean())
        return softmax(logits, 1) if one_class else expit(logits + point[3])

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
    suggested = found.argmax(1)[:, None] == np.arange(len(prior)) if one_class else found > 0.5
    rows = np.argsort(right, kind="stable")[:estimate]
    rows = rows[(right[rows] < 0.5) & (suggested != targets).any(1)[rows]]
    return Suspects(estimate, rows, suggested[rows], right[rows])
