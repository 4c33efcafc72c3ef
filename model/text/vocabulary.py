"""Tokens to word ids."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.text.documents import UNKNOWN, Documents


def fold(tokens: pa.Array, lowercase: bool) -> pa.Array:
    """The words that tokens count as. None holds a space, which vector files cannot carry."""
    words = pc.replace_substring(tokens, " ", "_")
    return pc.utf8_lower(words) if lowercase else words


class Vocabulary:
    """Numbers `words` from 1, because 0 is the unknown word."""

    def __init__(self, words: list[str], lowercase: bool) -> None:
        self.words = words
        self.lowercase = lowercase
        self._ids = {word: number for number, word in enumerate(words, UNKNOWN + 1)}

    def __len__(self) -> int:
        return len(self.words) + 1

    def ids(self, words: Iterable[str]) -> Integers:
        return np.fromiter((self._ids.get(word, UNKNOWN) for word in words), np.int32)

    def encode(self, segmented: pa.ListArray) -> Documents:
        tokens = segmented.flatten().flatten().dictionary_encode()
        ids = self.ids(fold(tokens.dictionary, self.lowercase).to_pylist())
        return Documents.from_arrow(segmented, ids[tokens.indices.to_numpy()])
