"""A trained classifier: raw text in, labels and probabilities out."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqcnn.model.blend import WHOLE, Blend
from seqcnn.model.cascade import Cascade
from seqcnn.model.compute.arrays import Flags, Floats
from seqcnn.model.errors import InputError
from seqcnn.model.explain import explanation
from seqcnn.model.explain.explanation import Explanation
from seqcnn.model.export.graph import Graph
from seqcnn.model.part import Part
from seqcnn.model.routing import Answers, Router
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Batch, Passage
from seqcnn.model.text.tokenizer import Tokenizer

_TEXTS_AT_ONCE, _CHARACTERS_AT_ONCE = 4096, 4_000_000
_IN_USE = RLock()
"""The tokenizer and the kept projections have state, so threads take turns."""
os.register_at_fork(
    before=_IN_USE.acquire, after_in_parent=_IN_USE.release, after_in_child=_IN_USE.release
)


@dataclass(frozen=True, repr=False)
class Classifier:
    tokenizer: Tokenizer
    task: Task
    parts: dict[str, Part]
    blends: dict[str, Blend]
    """One for all the parts together, one for each alone, and perhaps one for the cheap ones."""
    router: Router = field(default_factory=Router)
    about: dict[str, Any] = field(default_factory=dict)
    """What made it, and how it did on held-out documents."""

    def __post_init__(self) -> None:
        for part in self.parts.values():
            part.freeze()

    def __repr__(self) -> str:
        return f"Classifier({len(self.task.classes)} classes, {', '.join(self.parts)})"

    @property
    def classes_(self) -> NDArray[Any]:
        return np.array(self.task.classes, object)

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """[texts]: each text's class, or from a multi-label classifier its list of classes."""
        return self.classify(texts).labels

    def predict_proba(self, texts: Iterable[str]) -> Floats:
        """[texts, classes], in the order of `classes_`."""
        return self.classify(texts).probabilities

    def needs_review(self, texts: Iterable[str]) -> Flags:
        """[texts]: true where a person should decide."""
        return self.classify(texts).needs_review

    def classify(self, texts: Iterable[str]) -> Answers:
        """All that `predict`, `predict_proba` and `needs_review` give, in one pass."""
        logits, unknown = self._map(
            texts, lambda b: self.logits(b)[WHOLE], self.router.unknown_words
        )
        return self.router.route(self.blends[WHOLE].predict(self.task, logits), unknown)

    def may_have_seen(self, texts: Iterable[str]) -> Flags:
        """[texts]: true for each that it was trained on, and for about 1 in 16 of the others."""
        return self._map(texts, self.router.may_have_seen)[0]

    def embed(self, texts: Iterable[str]) -> Floats:
        """[texts, features], of length 1, so that a dot product measures likeness.

        A text with no words gives zeros.
        """
        [vectors] = self._map(texts, lambda batch: self._embed(batch) * batch.has_words[:, None])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)

    def explain(self, text: str, label: str | None = None) -> Explanation:
        """What speaks for `label`, which by default is the likeliest class."""
        classes = self.task.classes
        if label is not None and label not in classes:
            raise InputError(f'"{label}" is not one of the classes: {", ".join(classes)}.')
        with _IN_USE:
            batch = self.tokenizer.encode([text])
            explanation.check_length(batch.documents)
            logits, places = self.logits(batch), self.tokenizer.locate(text)
            [probabilities] = self.task.probabilities(logits[WHOLE])
            chosen = int(probabilities.argmax()) if label is None else classes.index(label)
            contrast = explanation.contrast(probabilities, chosen, self.task)
            passage = Passage(batch.documents, batch.rows, batch.read_texts, places)
            weights = self.cascade.deciding_blend(logits).weights
            credits = [self.parts[n].explain(passage, contrast) * w for n, w in weights.items()]
        offsets = batch.documents.sentence_offsets
        sentences = explanation.sentences(text, places, np.sum(credits, 0), offsets)
        return Explanation(classes[chosen], float(probabilities[chosen]), sentences)

    def export(self, target: Path) -> None:
        """Writes the whole blend as one ONNX graph."""
        from seqcnn.model.export.onnx_file import write_graph  # onnx is an extra.

        graph = Graph()
        with _IN_USE:
            logits = self.cascade.export(graph)
        write_graph(graph, logits, self.task, self.blends[WHOLE].threshold, target)

    @property
    def cascade(self) -> Cascade:
        return Cascade(self.task, self.parts, self.blends)

    def logits(self, batch: Batch) -> dict[str, Floats]:
        """[documents, classes], from each blend."""
        return self.cascade.logits(batch)

    def _embed(self, batch: Batch) -> Floats:
        for part in self.parts.values():
            if (vectors := part.embed(batch)) is not None:
                return vectors.astype(np.float32)
        raise InputError(
            "This classifier counts words, and has no vector for a text. "
            "Set model.kind to a network, lda or paragraph_vectors, and train again."
        )

    def _map(self, texts: Iterable[str], *works: Callable[[Batch], Any]) -> list[NDArray[Any]]:
        """The rows that each of `works` gives for all the texts."""
        results = []
        for some in in_batches(texts):
            with _IN_USE:
                batch = self.tokenizer.encode(some)
                results.append([work(batch) for work in works])
        if not results:  # Only a result shows how wide one is.
            return [rows[:0] for rows in self._map([""], *works)]
        return list(map(np.concatenate, zip(*results, strict=True)))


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
