"""Weighing the parts of a classifier into calibrated predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seqcnn.model.compute.arrays import Flags, Floats
from seqcnn.model.task import Task

WHOLE = "whole"
"""The name of the blend of all the parts. That of one part alone has the part's name."""
CHEAP = "cheap_parts"
"""The name of the blend that is asked first, in a classifier that has a costly part."""


@dataclass(frozen=True)
class Predictions:
    task: Task
    probabilities: Floats
    """[texts, classes]"""
    predicted: Flags
    """[texts, classes]: true for each text's label or labels."""

    def __len__(self) -> int:
        return len(self.predicted)

    def only(self, rows: Any) -> Self:
        return replace(self, **{name: own[rows] for name, own in self.arrays().items()})

    def arrays(self) -> dict[str, Any]:
        """All its fields but the task. Each has a row for each text."""
        return {own.name: getattr(self, own.name) for own in fields(self)[1:]}

    @cached_property
    def labels(self) -> NDArray[Any]:
        """[texts]: the name of each one's class, or with several labels the list of their names."""
        names = np.array(self.task.classes, object)
        if self.task.multilabel:
            return np.fromiter((names[row].tolist() for row in self.predicted), object, len(self))
        return names[self.predicted.argmax(1)]

    @cached_property
    def confidence(self) -> Floats:
        """[texts]: the probability of the class, or of the least sure of the yes-or-no calls."""
        if self.task.multilabel:
            return np.where(self.predicted, self.probabilities, 1 - self.probabilities).min(1)
        return self.probabilities.max(1)


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    bias: list[float]
    """[classes]"""
    threshold: float
    """The logit above which a label is predicted, where a document can have several."""
    enough: float = 1.0
    """The certainty above which its answer stands, and no costly part is asked."""

    def logits(self, scores: Mapping[str, Floats]) -> Floats:
        """Each part's [documents, classes] scores -> the same shape, in double precision."""
        weighted = (weight * scores[part].astype(float) for part, weight in self.weights.items())
        return sum(weighted, np.array(self.bias))

    def predict(self, task: Task, logits: Floats) -> Predictions:
        return Predictions(task, task.probabilities(logits), task.decide(logits - self.threshold))
