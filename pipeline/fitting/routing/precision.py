"""The least confidence at which the answers are right often enough."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from seqcnn.model.compute.arrays import Flags, Floats

_RISK = 0.025
"""The lower end of a 95% interval of the precision has to reach the target."""
_USUAL, _SPREAD = np.array([1.0, 0.0]), np.array([0.5, 1.5])
"""Of the curve's slope and intercept, before the evidence. A calibrated model has the usual."""
_CURVES, _WIDENING, _SUREST = 2000, 2.0, 1e-4


def least_confidence(confidence: Floats, right: Flags, precision: float) -> float | None:
    """The lowest that reaches `precision` on these documents, and with a margin on others.

    Counting alone gives a bound that jumps with each mistake, and is vacuous on a small dev set.
    So the chance of being right is fitted as a logistic curve of the confidence, and the bound is
    taken over the curves that the documents leave plausible.
    """
    order = np.argsort(-confidence, kind="stable")
    confidence, right, counts = confidence[order], right[order], np.arange(1, len(order) + 1)
    inputs = np.stack([logit(confidence.clip(_SUREST, 1 - _SUREST)), np.ones(len(order))], 1)
    expected = expit(inputs @ _plausible_curves(inputs, right).T).cumsum(0)
    is_enough = np.minimum(np.quantile(expected, _RISK, 1), right.cumsum()) >= precision * counts
    is_enough &= counts * (1 - precision) >= 1 - 1e-9  # Fewer could not even hold one mistake.
    is_enough &= np.diff(confidence, append=-1) < 0  # Ties go together.
    if is_enough[-1]:  # All pass, and their lowest confidence says nothing of where that ends.
        return min(float(confidence[-1]), precision)
    return float(confidence[is_enough][-1]) if is_enough.any() else None


def _plausible_curves(inputs: Floats, right: Flags) -> Floats:
    """[curves, 2] from the posterior, by resampling draws from a normal around its peak."""

    def losses(curves: Floats) -> Floats:
        logits, strayed = curves @ inputs.T, (curves - _USUAL) / _SPREAD
        return (np.logaddexp(0, logits) - right * logits).sum(-1) + (strayed**2).sum(-1) / 2

    best, random = minimize(losses, _USUAL).x, np.random.default_rng(0)
    chances = expit(inputs @ best)
    curvature = inputs.T * chances * (1 - chances) @ inputs + np.diag(_SPREAD**-2)
    steps = random.normal(size=(_CURVES, 2))
    draws = best + steps @ np.linalg.cholesky(_WIDENING * np.linalg.inv(curvature)).T
    return random.choice(draws, _CURVES, p=softmax((steps**2).sum(1) / 2 - losses(draws)))
