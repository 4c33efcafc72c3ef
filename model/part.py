"""The protocol of the models that a classifier blends."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np

from seqcnn.model.compute.arrays import Arrays, Floats
from seqcnn.model.errors import InputError
from seqcnn.model.export.graph import Graph
from seqcnn.model.text.batch import Batch, Passage


class State(NamedTuple):
    """All that a part's scores depend on."""

    settings: dict[str, Any]
    """What JSON can hold."""
    arrays: Arrays


class Part(ABC):
    """Every part scores, saves and loads. It explains, embeds and exports where it can."""

    @abstractmethod
    def score(self, batch: Batch) -> Floats:
        """[documents, classes], on any scale. No row may depend on the others."""

    @abstractmethod
    def save(self) -> State: ...

    @classmethod
    @abstractmethod
    def load(cls, state: State) -> Self: ...

    def operations(self, batch: Batch) -> Floats:
        """[documents]: what scoring costs, in a part that is best asked only in doubt."""
        return np.zeros(len(batch))

    def freeze(self) -> None:  # noqa: B027
        """Called when it joins a classifier, after which it does not change."""

    def explain(self, passage: Passage, contrast: Floats) -> Floats:
        """[tokens]: what each token adds to `score @ contrast`."""
        raise InputError(
            "This classifier's scores cannot be traced to sentences. "
            "Set model.kind to a network or to a linear model of n-grams, and train again."
        )

    def embed(self, batch: Batch) -> Floats | None:
        """[documents, features], in which documents that are alike lie near each other."""
        return None

    def export(self, graph: Graph) -> str:
        """Adds its inputs and operators, and returns the name of its scores."""
        raise InputError(
            "This kind of classifier has no ONNX graph. Set model.kind to one that has, such as "
            "sequential_cnn or linear, or use `seqcnn serve`."
        )
