"""What the outputs mean: one class for each document, or any number of labels."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


class Objective(ABC):
    """Logits and targets are both [documents, classes]. A target may lie between 0 and 1."""

    @abstractmethod
    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """The mean over the documents."""

    @abstractmethod
    def probabilities(self, logits: Tensor) -> Tensor: ...

    @abstractmethod
    def logits(self, probabilities: Tensor) -> Tensor: ...

    @abstractmethod
    def decide(self, logits: Tensor) -> Tensor:
        """True for the classes that are given to each document."""

    def prior(self, targets: np.ndarray) -> Tensor:
        """[classes]: the logits of a classifier that knows only how common each class is."""
        return self.logits(torch.from_numpy((targets.sum(0) + 1) / (len(targets) + 2)))

    def error(self, logits: Tensor, targets: Tensor) -> float:
        """1 - micro-F1, which for one class a document is the share of wrong ones."""
        given, true = self.decide(logits), targets.bool()
        return 1 - 2 * int((given & true).sum()) / max(1, int(given.sum() + true.sum()))


class OneClass(Objective):
    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(logits, targets)

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.softmax(1)

    def logits(self, probabilities: Tensor) -> Tensor:
        return probabilities.log()

    def decide(self, logits: Tensor) -> Tensor:
        return torch.zeros_like(logits, dtype=torch.bool).scatter_(1, logits.argmax(1, True), True)


class AnyLabels(Objective):
    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(logits, targets) * logits.shape[1]

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()

    def logits(self, probabilities: Tensor) -> Tensor:
        return probabilities.logit()

    def decide(self, logits: Tensor) -> Tensor:
        return logits > 0


def objective_for(targets: np.ndarray) -> Objective:
    return OneClass() if (targets.sum(1) == 1).all() else AnyLabels()
