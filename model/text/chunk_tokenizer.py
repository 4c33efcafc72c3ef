"""spaCy's tokens, at the cost of tokenizing each distinct space-separated chunk only once."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from spacy.language import Language

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.text.chunk_rules import SEPARATOR, ChunkRules

_MAX_REMEMBERED_CHARACTERS = 8_000_000


class ChunkTokenizer:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._rules = ChunkRules(nlp)
        self._remembered = _Remembered(self._rules)
        spanning = [re.escape(case) for case in self._rules.special_cases if " " in case.strip()]
        self._spans_a_space = re.compile("|".join(spanning)) if spanning else None
        # Shapes, prefixes and the like, which nothing here reads.
        nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]

    def __call__(self, paragraphs: list[str]) -> tuple[pa.DictionaryArray, Integers]:
        """The tokens of clean paragraphs, and the [paragraphs + 1] offsets into them."""
        chunks = _split([self._separate_chunks(paragraph) for paragraph in paragraphs])
        distinct = chunks.values.dictionary_encode()
        pieces = _split(self._recall(distinct.dictionary.to_pylist()))
        tokens = pieces.values.dictionary_encode()
        expanded = pa.ListArray.from_arrays(pieces.offsets, tokens.indices).take(distinct.indices)
        offsets = expanded.offsets.to_numpy()[chunks.offsets.to_numpy()].astype(np.int64)
        return pa.DictionaryArray.from_arrays(expanded.values, tokens.dictionary), offsets

    def _separate_chunks(self, paragraph: str) -> str:
        """A paragraph stays one chunk wherever spaCy would look across its spaces."""
        if not self._rules.splits_on_spaces:
            return paragraph
        if self._spans_a_space and self._spans_a_space.search(paragraph):
            return paragraph
        return paragraph.replace(" ", SEPARATOR)

    def _recall(self, chunks: list[str]) -> list[str]:
        """Each chunk's tokens, joined by the separator."""
        if self._remembered.characters > _MAX_REMEMBERED_CHARACTERS:
            self._remembered = _Remembered(self._rules)
            self._rules.forget()
        with self._nlp.memory_zone():
            return list(map(self._remembered.__getitem__, chunks))


class _Remembered(dict[str, str]):
    def __init__(self, rules: ChunkRules) -> None:
        self._rules, self.characters = rules, 0

    def __missing__(self, chunk: str) -> str:
        self.characters += len(chunk)
        self[chunk] = tokens = self._rules(chunk)
        return tokens


def _split(texts: list[str]) -> pa.ListArray:
    return pc.split_pattern(pa.array(texts, pa.string()), SEPARATOR)
