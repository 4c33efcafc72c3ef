"""Raw text to the inputs of the exported graph. This module needs no torch."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from seqcnn.model.blend import WHOLE, Blend, Predictions
from seqcnn.model.compute.arrays import (
    Arrays,
    Flags,
    Floats,
    Integers,
    last_of_rows,
    pad_rows,
    rows_of_values,
)
from seqcnn.model.linear.ngrams import Ngrams
from seqcnn.model.pretrained.encoder import load_encoders
from seqcnn.model.saving import manifest
from seqcnn.model.text.documents import Documents, Limits


class OnnxInputs:
    """`model` is the folder of the classifier that was exported."""

    def __init__(self, model: str | PathLike[str]) -> None:
        with manifest.opened(Path(model)) as stored:
            parts = stored.description["parts"]
            self._task, self._router = stored.task(), stored.router()
            self._blend = Blend(**stored.description["blends"][WHOLE])
            self.classes = self._task.classes
            self._tokenizer, self._network = stored.tokenizer(), parts.get("network")
            self._ngrams = Ngrams.load(stored.state("linear")) if "linear" in parts else None
            encoders = load_encoders(stored.state("pretrained")) if "pretrained" in parts else []
            self._subwords = [encoder.subwords for encoder in encoders]

    def __call__(self, texts: Sequence[str]) -> Arrays:
        """Padded to the longest text, so a very long one is best given alone."""
        batch, inputs = self._tokenizer.encode(texts), {}
        if self._network:
            read = batch.gather(Limits(**self._network["limits"]))
            inputs["words"] = _padded_words(read, self._network).astype(np.int64)
        if self._ngrams is not None:
            features = self._ngrams.features(batch.documents)
            inputs["ngrams"] = pad_rows(features.ids.astype(np.int64), features.offsets, -1)
            inputs["ngram_values"] = pad_rows(features.values, features.offsets, 0)
        for number, subwords in enumerate(self._subwords, 1):
            windows = subwords(texts)
            own = rows_of_values(windows.document_offsets) == batch.rows[:, None]
            shares = own / own.sum(1, keepdims=True) * batch.has_words[:, None]
            inputs[f"subwords_{number}"] = pad_rows(windows.ids, windows.sentence_offsets, -1)
            inputs[f"shares_{number}"] = shares.astype(np.float32)
        return inputs

    def needs_review(self, texts: Sequence[str], probabilities: Floats) -> Flags:
        """`probabilities` are the graph's for these texts."""
        least = self._task.probabilities(np.array([[self._blend.threshold]]))
        predicted = self._task.decide(probabilities - least * self._task.multilabel)
        unknown = self._router.unknown_words(self._tokenizer.encode(texts))
        found = Predictions(self._task, probabilities, predicted)
        return self._router.route(found, unknown).needs_review


def _padded_words(documents: Documents, settings: dict[str, Any]) -> Integers:
    """[documents, sentences, words], where to all but the sequential CNN a text is one sentence."""
    if settings["kind"] == "sequential_cnn":
        sentences = pad_rows(documents.ids, documents.sentence_offsets, -1)
        return pad_rows(sentences, documents.document_offsets, -1)
    count = settings["last_words"] if settings["kind"] == "word_gru" else len(documents.ids)
    return pad_rows(*last_of_rows(documents.ids, documents.token_offsets, count), -1)[:, None]
