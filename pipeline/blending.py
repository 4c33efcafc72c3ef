"""Fitting a blend, on documents that none of its parts has seen."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from seqcnn.model.blend import CLASSIC, LINEAR, NETWORK, Blend
from seqcnn.model.objectives import AnyLabels, Objective

_USUAL_WEIGHTS = {NETWORK: 0.1, LINEAR: 2.5, CLASSIC: 1.0}
"""What a dev set of a few dozen documents can move only a little. A margin is about 1, and a
network that has learnt so small a corpus by heart is far too sure of itself."""


def fit_blend(
    scores: Mapping[str, Tensor], targets: Tensor, prior: Tensor, objective: Objective
) -> Blend:
    """The likeliest positive weights, and a bias that is linear in the `prior` logits."""
    stacked = torch.stack(list(scores.values()), 2).double()
    usual = torch.tensor([_USUAL_WEIGHTS[part] for part in scores], dtype=torch.float64)

    def weights_and_bias(free: Tensor) -> tuple[Tensor, Tensor]:
        return usual * free[2:].exp(), free[0] + free[1] * (prior - prior.mean()) / 2

    @torch.enable_grad()
    def loss_and_slope(point: np.ndarray) -> tuple[float, np.ndarray]:
        free = torch.tensor(point, requires_grad=True)
        weights, bias = weights_and_bias(free)
        fit = objective.loss(stacked @ weights + bias, targets.double())
        total = fit + free.square().sum() / 2 / len(targets)
        return total.item(), torch.autograd.grad(total, free)[0].numpy()

    start = np.zeros(len(scores) + 2)
    best = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", tol=1e-10).x
    weights, bias = (values.tolist() for values in weights_and_bias(torch.from_numpy(best)))
    blend = Blend(dict(zip(scores, weights, strict=True)), bias, 0.0)
    if isinstance(objective, AnyLabels):
        return replace(blend, threshold=_best_threshold(blend.logits(scores), targets))
    return blend


def _best_threshold(logits: Tensor, targets: Tensor) -> float:
    """For calibrated probabilities, micro-F1 is highest at a threshold of half that highest F1.

    That is far steadier on a small dev set than the threshold that happens to do best on it.
    """
    hits = targets.flatten()[logits.flatten().argsort(descending=True)].double().cumsum(0)
    best = (2 * hits / (torch.arange(1, len(hits) + 1) + hits[-1])).max().item()
    half = max(best / 2, 0.05)
    return float(np.log(half / (1 - half)))
