"""`pretrained.minutes` as a number of operations, which is the same on every machine."""

from dataclasses import dataclass

import numpy as np

from seqcnn.model.compute.arrays import Floats, Integers

_OPERATIONS_IN_A_MINUTE = 1e13
"""About what two recent cores do without bf16."""


@dataclass(frozen=True)
class Budget:
    minutes: float

    @property
    def encoding(self) -> float:
        return self._share(0.3)

    @property
    def fine_tuning(self) -> float:
        """For each of its two runs."""
        return self._share(0.275)

    @property
    def judging(self) -> float:
        """For scoring held-out documents, to see whether fine-tuning gains."""
        return self._share(0.025)

    @property
    def blending(self) -> float:
        return self._share(0.1)

    def _share(self, share: float) -> float:
        return share * self.minutes * _OPERATIONS_IN_A_MINUTE


def affordable(costs: Floats, operations: float, order: Integers | None = None) -> Integers:
    """The first of `order` that `operations` pay for, and at least one. By default it is random."""
    order = np.random.default_rng(0).permutation(len(costs)) if order is None else order
    return order[: max(1, np.searchsorted(costs[order].cumsum(), operations, "right"))]
