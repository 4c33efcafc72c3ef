"""Fitting a blend, on documents that none of its parts has seen."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from seqcnn.model.blend import Blend
from seqcnn.model.compute.arrays import Flags, Floats
from seqcnn.model.task import Task, f1
from seqcnn.model.training.loss import mean_loss

_FREEDOM = 0.25


def fit_blend(
    scores: Mapping[str, Floats],
    usual: Mapping[str, float],
    targets: Flags,
    prior: Floats,
    task: Task,
    weighed: Collection[str] = (),
) -> Blend:
    """The likeliest positive weights near the `usual` ones, and a bias linear in the `prior`.

    The parts that were `weighed` against each other before move mostly together.
    """
    tensor = partial(torch.tensor, dtype=torch.float64)
    stacked, wanted = tensor(np.stack([scores[part] for part in usual], 2)), tensor(targets)
    centre, tilt = tensor(list(usual.values())), tensor((prior - prior.mean()) / 2)
    together = tensor([part in weighed for part in usual])

    def weights_and_bias(free: Tensor) -> tuple[Tensor, Tensor]:
        moves = free[3:].lerp(free[2] + _FREEDOM * free[3:], together)
        return centre * moves.exp(), free[0] + free[1] * tilt

    @torch.enable_grad()
    def loss_and_slope(point: np.ndarray) -> tuple[float, np.ndarray]:
        free = torch.tensor(point, requires_grad=True)
        weights, bias = weights_and_bias(free)
        fit = mean_loss(stacked @ weights + bias, wanted, task)
        total = fit + free.square().sum() / 2 / len(targets)
        return total.item(), torch.autograd.grad(total, free)[0].numpy()

    start = np.zeros(len(usual) + 3)
    best = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", tol=1e-10).x
    weights, bias = (values.tolist() for values in weights_and_bias(torch.from_numpy(best)))
    blend = Blend(dict(zip(usual, weights, strict=True)), bias, 0.0)
    if task.multilabel:
        return replace(blend, threshold=_best_threshold(blend.logits(scores), targets))
    return blend


def calibrated_losses(scores: Floats, targets: Flags, prior: Floats, task: Task) -> Floats:
    """[documents], by which parts can be compared, whatever the scale of their scores."""
    blend = fit_blend({"part": scores}, {"part": 1.0}, targets, prior, task)
    return task.losses(blend.logits({"part": scores}), targets)


def _best_threshold(logits: Floats, targets: Flags) -> float:
    """For calibrated probabilities, micro-F1 is highest at a threshold of half that highest F1.

    That is far steadier on a small dev set than the threshold that happens to do best on it.
    """
    hits = targets.ravel()[np.argsort(-logits, None)].cumsum()
    half = max(f1(np.stack([2 * hits, np.arange(1, len(hits) + 1) + hits[-1]])).max() / 2, 0.05)
    return float(np.log(half / (1 - half)))
