"""A trained classifier: raw text in, labels and probabilities out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from threading import RLock
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from seqcnn.model.arrays import Flags, Floats
from seqcnn.model.blend import WHOLE, Blend
from seqcnn.model.documents import Documents
from seqcnn.model.encoder import Encoder
from seqcnn.model.explanation import Explanation, explain
from seqcnn.model.objectives import AnyLabels, Objective
from seqcnn.model.parts import Parts
from seqcnn.model.predictions import Predictions

_TEXTS_AT_ONCE, _CHARACTERS_AT_ONCE = 4096, 4_000_000
_IN_USE = RLock()
"""The tokenizer and the kept projections have state, so threads take turns."""
os.register_at_fork(
    before=_IN_USE.acquire, after_in_parent=_IN_USE.release, after_in_child=_IN_USE.release
)


@dataclass(frozen=True, repr=False)
class Classifier:
    encoder: Encoder
    parts: Parts
    classes: list[str]
    objective: Objective
    blends: dict[str, Blend]
    """That of the whole, and of each part alone."""

    def __post_init__(self) -> None:
        if self.parts.network:
            self.parts.network.fix_weights()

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
        with _IN_USE:
            return explain(self, text, label)

    def embed(self, texts: Iterable[str]) -> Floats:
        """[texts, features], of length 1, so that a dot product measures likeness.

        A text with no words gives zeros.
        """
        blocks = []
        for batch in in_batches(texts):
            with _IN_USE:
                documents = self.encoder.encode(batch)
                vectors = self.parts.embed(documents, self.encoder.reading.limits)
            vectors = vectors.astype(np.float32)
            vectors[np.diff(documents.document_offsets) == 0] = 0
            blocks.append(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
        return np.concatenate(blocks) if blocks else self.embed([""])[:0]

    def classify(self, texts: Iterable[str]) -> tuple[Predictions, Flags]:
        """The predictions, and for each text whether it has no words."""
        logits = [torch.empty(0, len(self.classes), dtype=torch.float64)]
        empty = [np.empty(0, bool)]
        for batch in in_batches(texts):
            with _IN_USE:
                documents = self.encoder.encode(batch)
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
    batch, characters = list[str](), 0
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f'Every text must be a str, but one is {text!r}. Pass "" for none.')
        batch.append(text)
        characters += len(text)
        if len(batch) == _TEXTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
