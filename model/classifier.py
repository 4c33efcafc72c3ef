"""A trained classifier: raw text in, labels and probabilities out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.blend import LINEAR, NETWORK, WHOLE, Blend
from seqcnn.model.documents import NO_LIMITS, Documents, Limits
from seqcnn.model.encoder import Encoder
from seqcnn.model.explanation import Explanation, explain
from seqcnn.model.linear import LinearModel
from seqcnn.model.network import SequentialCNN
from seqcnn.model.objectives import AnyLabels, Objective
from seqcnn.model.predictions import Predictions

_TEXTS_AT_ONCE, _LINEAR_TOKENS = 4096, 2**20


@dataclass(frozen=True)
class Parts:
    """The models that a classifier blends. Either may be left out."""

    network: SequentialCNN | None
    linear: LinearModel | None

    def score(
        self,
        documents: Documents,
        rows: Integers,
        limits: Limits,
        precision: torch.dtype = torch.float32,
    ) -> dict[str, Tensor]:
        """Each part's [rows, classes] scores."""
        scores = {}
        if self.network:
            scores[NETWORK] = self.network.score(documents, rows, limits, precision)
        if self.linear:
            batches = documents.batches(rows, NO_LIMITS, _LINEAR_TOKENS)
            scores[LINEAR] = torch.from_numpy(np.concatenate(list(map(self.linear.score, batches))))
        return scores


@dataclass(frozen=True, repr=False)
class Classifier:
    encoder: Encoder
    parts: Parts
    classes: list[str]
    objective: Objective
    blends: dict[str, Blend]
    """That of the whole, and of each part alone."""

    def __repr__(self) -> str:
        return f"Classifier({len(self.classes)} classes, {self.encoder.reading.language})"

    @property
    def classes_(self) -> NDArray[Any]:
        return np.array(self.classes, object)

    @property
    def multilabel(self) -> bool:
        return isinstance(self.objective, AnyLabels)

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """[texts]: each text's class, or from a multi-label classifier its list of classes."""
        return self.name(self.classify(texts)[0].given)

    def predict_proba(self, texts: Iterable[str]) -> Floats:
        """[texts, classes], in the order of `classes_`."""
        return self.classify(texts)[0].probabilities

    def explain(self, text: str, label: str | None = None) -> Explanation:
        """What speaks for `label`, which by default is the likeliest class."""
        return explain(self, text, label)

    def classify(self, texts: Iterable[str]) -> tuple[Predictions, Flags]:
        """The predictions, and for each text whether it has no words."""
        logits, empty = (
            [torch.empty(0, len(self.classes), dtype=torch.float64)],
            [np.empty(0, bool)],
        )
        for documents in map(self.encoder.encode, in_batches(texts)):
            logits.append(self.logits(documents)[WHOLE])
            empty.append(np.diff(documents.document_offsets) == 0)
        return self.decide(torch.cat(logits)), np.concatenate(empty)

    def logits(self, documents: Documents) -> dict[str, Tensor]:
        """[documents, classes], of the whole and of each part alone."""
        scores = self.parts.score(documents, np.arange(len(documents)), self.encoder.reading.limits)
        return {name: blend.logits(scores) for name, blend in self.blends.items()}

    def decide(self, logits: Tensor, blend: str = WHOLE) -> Predictions:
        given = self.objective.decide(logits - self.blends[blend].threshold)
        return Predictions(
            self.objective.probabilities(logits).numpy(), given.numpy(), self.multilabel
        )

    def name(self, given: Flags) -> NDArray[Any]:
        classes = self.classes_
        if self.multilabel:
            return np.fromiter((classes[row].tolist() for row in given), object, len(given))
        return classes[given.argmax(1)]


def in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    if isinstance(texts, str) or hasattr(texts, "columns"):
        raise TypeError("Expected a list of texts: pass [text], or one column of a table.")
    remaining = iter(texts)
    while batch := list(islice(remaining, _TEXTS_AT_ONCE)):
        if wrong := [text for text in batch if not isinstance(text, str)]:
            raise TypeError(f'Every text must be a str, but one is {wrong[0]!r}. Pass "" for none.')
        yield batch
