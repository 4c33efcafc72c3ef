"""AdamW and RMSProp for all weights but the word vectors.

torch's optimizer classes import its compiler, which takes a second. Its function `adam` does not.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from seqcnn.model.settings import TrainSettings


def linear_schedule(done: float, warm_up: float) -> float:
    """A factor on the rate, which rises to 1 and then falls to 0. Both are shares of all steps."""
    return min(done / warm_up, (1 - done) / (1 - warm_up))


class WeightOptimizer:
    """torch has a fused kernel only for Adam.

    Adam with no momentum, and long past its correction for the first steps, is RMSProp.
    """

    def __init__(self, weights: Sequence[Tensor], settings: TrainSettings) -> None:
        self._weights, self._weight_decay = list(weights), settings.weight_decay
        self._is_adamw = settings.optimizer == "adamw"
        self._betas, steps = ((0.9, 0.999), 0) if self._is_adamw else ((0.0, 0.9), 1000)
        self._means = list(map(torch.zeros_like, weights))
        self._mean_squares = list(map(torch.zeros_like, weights))
        self._steps = [weight.new_full((), steps) for weight in weights]

    @torch.no_grad()
    def step(self, gradients: list[Tensor], rate: float) -> None:
        adam(
            self._weights,
            gradients,
            self._means,
            self._mean_squares,
            max_exp_avg_sqs=[],
            state_steps=self._steps,
            fused=True,
            decoupled_weight_decay=self._is_adamw,
            amsgrad=False,
            beta1=self._betas[0],
            beta2=self._betas[1],
            lr=rate,
            weight_decay=self._weight_decay,
            eps=1e-8,
            maximize=False,
        )

    def state(self) -> list[np.ndarray]:
        return [tensor.cpu().numpy() for tensor in self._tensors()]

    def restore(self, state: Sequence[np.ndarray]) -> None:
        for tensor, saved in zip(self._tensors(), state, strict=True):
            tensor.copy_(torch.from_numpy(saved))

    def _tensors(self) -> list[Tensor]:
        return [*self._means, *self._mean_squares, *self._steps]
