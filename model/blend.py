"""Weighing the parts of a classifier into calibrated logits, on documents that none has seen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.objectives import AnyLabels, Objective

NETWORK, LINEAR, CLASSIC, WHOLE = "network", "linear", "classic", "whole"
_USUAL_WEIGHTS = {NETWORK: 0.5, LINEAR: 2.5, CLASSIC: 1.0}
"""What a dev set of a few dozen documents can move only a little. A margin is about 1."""


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    bias: list[float]
    """[classes]"""
    threshold: float = 0.0
    """The logit above which a label is given, where a document can have several."""

    def logits(self, scores: Mapping[str, Tensor]) -> Tensor:
        """Each part's [documents, classes] scores -> the same shape, in double precision."""
        bias = torch.tensor(self.bias, dtype=torch.float64)
        return sum((weight * scores[part].double() for part, weight in self.weights.items()), bias)

    @classmethod
    def fit(
        cls, scores: Mapping[str, Tensor], targets: Tensor, prior: Tensor, objective: Objective
    ) -> Self:
        """The likeliest positive weights, and a bias that is linear in the `prior` logits."""
        stacked = torch.stack(list(scores.values()), 2).double()
        usual = torch.tensor([_USUAL_WEIGHTS[part] for part in scores], dtype=torch.float64)
        free = torch.zeros(len(scores) + 2, dtype=torch.float64, requires_grad=True)
        optimizer = torch.optim.LBFGS([free], max_iter=100, line_search_fn="strong_wolfe")

        def weights_and_bias() -> tuple[Tensor, Tensor]:
            return usual * free[2:].exp(), free[0] + free[1] * (prior - prior.mean()) / 2

        def loss() -> Tensor:
            optimizer.zero_grad()
            weights, bias = weights_and_bias()
            fit = objective.loss(stacked @ weights + bias, targets.double())
            total = fit + free.square().sum() / 2 / len(targets)
            total.backward()
            return total

        optimizer.step(loss)
        weights, bias = (values.tolist() for values in weights_and_bias())
        blend = cls(dict(zip(scores, weights, strict=True)), bias)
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
