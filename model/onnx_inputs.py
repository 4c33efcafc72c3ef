"""Raw text to the inputs of the exported graph. This module needs no torch."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqcnn.model import manifest
from seqcnn.model.arrays import pad_rows
from seqcnn.model.documents import Batch, Documents
from seqcnn.model.settings import NetworkSettings


class OnnxInputs:
    """Reads the JSON files and ngrams.safetensors of the classifier that was exported."""

    def __init__(self, model: str | PathLike[str]) -> None:
        with manifest.opened(Path(model)) as stored:
            self.classes: list[str] = stored.description["classes"]
            self._encoder = stored.encoder()
            self._network = stored.description["network"] and stored.network_settings()

    def __call__(self, texts: Sequence[str]) -> dict[str, NDArray[Any]]:
        """Padded to the longest text, so a very long one is best given alone."""
        documents, inputs = self._encoder.encode(texts), {}
        if self._network:
            read = documents.take(np.arange(len(documents)), self._encoder.reading.limits)
            inputs["words"] = _padded_words(read, self._network)
        if self._encoder.ngrams is not None:
            features = self._encoder.ngrams.features(documents)
            inputs["ngrams"] = pad_rows(features.ids.astype(np.int64), features.offsets, -1)
            inputs["ngram_values"] = pad_rows(features.values, features.offsets, 0)
        return inputs


def _padded_words(documents: Documents, settings: NetworkSettings) -> NDArray[Any]:
    """[documents, sentences, words], where to all but the sequential CNN a text is one sentence."""
    if settings.kind == "sequential_cnn":
        sentences = pad_rows(documents.ids.astype(np.int64), documents.sentence_offsets, -1)
        return pad_rows(sentences, documents.document_offsets, -1)
    batch = Batch.of(documents)
    count = settings.last_words if settings.kind == "word_gru" else len(batch.slots)
    slots, offsets = batch.last_words(count)
    return pad_rows(batch.words[slots].astype(np.int64), offsets, -1)[:, None]
