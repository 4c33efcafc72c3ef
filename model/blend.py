"""Weighing the parts of a classifier into calibrated logits."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

NETWORK, LINEAR, CLASSIC, WHOLE = "network", "linear", "classic", "whole"


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    bias: list[float]
    """[classes]"""
    threshold: float
    """The logit above which a label is given, where a document can have several."""

    def logits(self, scores: Mapping[str, Tensor]) -> Tensor:
        """Each part's [documents, classes] scores -> the same shape, in double precision."""
        bias = torch.tensor(self.bias, dtype=torch.float64)
        return sum((weight * scores[part].double() for part, weight in self.weights.items()), bias)
