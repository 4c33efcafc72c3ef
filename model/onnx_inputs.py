"""Raw text to the inputs of the exported graph. This module needs no torch."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqcnn.model.arrays import Integers, positions_in_rows, rows_of_values
from seqcnn.model.manifest import load_manifest


class OnnxInputs:
    """Reads the JSON files and ngrams.safetensors of the classifier that was exported."""

    def __init__(self, model: str | PathLike[str]) -> None:
        manifest, self._encoder = load_manifest(Path(model))
        self.classes: list[str] = manifest["classes"]
        self._has_network = manifest["network"] is not None

    def __call__(self, texts: Sequence[str]) -> dict[str, NDArray[Any]]:
        """Padded to the longest text, so a very long one is best given alone."""
        documents, inputs = self._encoder.encode(texts), {}
        if self._has_network:
            read = documents.take(np.arange(len(documents)), self._encoder.reading.limits)
            sentences = _pad(read.ids.astype(np.int64), read.sentence_offsets, -1)
            inputs["words"] = _pad(sentences, read.document_offsets, -1)
        if self._encoder.ngrams is not None:
            features = self._encoder.ngrams.features(documents)
            inputs["ngrams"] = _pad(features.ids.astype(np.int64), features.offsets, -1)
            inputs["ngram_values"] = _pad(features.values, features.offsets, 0)
        return inputs


def _pad(values: NDArray[Any], offsets: Integers, filler: int) -> NDArray[Any]:
    shape = len(offsets) - 1, np.diff(offsets).max(initial=1), *values.shape[1:]
    padded = np.full(shape, filler, values.dtype)
    padded[rows_of_values(offsets), positions_in_rows(offsets)] = values
    return padded
