"""What a classifier is asked to do, and how its answers are scored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from seqcnn.model.compute.arrays import Flags, Floats, Integers, Targets


@dataclass(frozen=True)
class Task:
    """Logits and targets are [documents, classes]."""

    classes: list[str]
    multilabel: bool
    """Whether a document has any number of the classes, and not exactly one."""

    def probabilities(self, logits: Floats) -> Floats:
        if self.multilabel:
            return np.exp(-np.logaddexp(0, -logits))
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)

    def decide(self, logits: Floats) -> Flags:
        if self.multilabel:
            return logits > 0
        return logits.argmax(1)[:, None] == np.arange(logits.shape[1])

    def certainty(self, logits: Floats) -> Floats:
        """[documents]: the probability of the class, or of the least sure yes or no."""
        if self.multilabel:
            return self.probabilities(np.abs(logits).min(1))
        return self.probabilities(logits).max(1)

    def losses(self, logits: Floats, targets: Targets) -> Floats:
        """[documents]: the cross-entropy."""
        if self.multilabel:
            return (np.logaddexp(0, logits) - targets * logits).sum(1)
        below_top = logits - logits.max(1, keepdims=True)
        return (targets * (np.log(np.exp(below_top).sum(1, keepdims=True)) - below_top)).sum(1)

    def prior(self, targets: Targets) -> Floats:
        """[classes]: the logits of a classifier that knows only how common each class is."""
        shares = (targets.sum(0) + 1) / (len(targets) + 2)
        return np.log(shares / (1 - shares) if self.multilabel else shares)


def tally(predicted: Flags, actual: Flags) -> Integers:
    """[2, documents]: twice the right labels, and the predicted and actual labels together."""
    return np.stack([2 * (predicted & actual).sum(1), predicted.sum(1) + actual.sum(1)])


def f1(totals: Integers) -> Any:
    """[2, ...] -> [...]. Of tallies that are summed over the documents, this is micro-F1."""
    return totals[0] / totals[1].clip(1)


def error_of(tallies: Integers) -> float:
    """1 - micro-F1, which for one class a document is the share of wrong ones."""
    return float(1 - f1(tallies.sum(1)))
