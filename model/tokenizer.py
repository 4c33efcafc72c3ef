"""spaCy's tokens, at the cost of tokenizing each distinct space-separated chunk only once."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from seqcnn.model.arrays import Integers

MAX_RUN = 128
"""A longer run without a space is cut, because spaCy's time grows with its square."""
_LONG_RUN = re.compile(rf"\S{{{MAX_RUN}}}(?=\S)")
_MAX_REMEMBERED_CHARACTERS = 8_000_000
_SEPARATOR = "\n"  # The one character that no clean paragraph holds.


def cut_long_runs(text: str) -> str:
    return _LONG_RUN.sub(r"\g<0> ", text) if len(text) > MAX_RUN else text


class ChunkTokenizer:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._remembered: dict[str, str] = {}
        self._remembered_characters = 0
        self.splits_on_spaces = isinstance(nlp.tokenizer, Tokenizer)
        self._special_cases = set(getattr(nlp.tokenizer, "rules", None) or ())
        spanning = [re.escape(case) for case in self._special_cases if " " in case.strip()]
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
        if not self.splits_on_spaces:
            return paragraph
        if self._spans_a_space and self._spans_a_space.search(paragraph):
            return paragraph
        return paragraph.replace(" ", _SEPARATOR)

    def _recall(self, chunks: list[str]) -> list[str]:
        """Each chunk's tokens, joined by the separator."""
        if self._remembered_characters > _MAX_REMEMBERED_CHARACTERS:
            self._remembered, self._remembered_characters = {}, 0
        remembered = self._remembered
        new = [chunk for chunk in chunks if chunk not in remembered]
        with self._nlp.memory_zone():
            remembered.update((chunk, self._tokenize(chunk)) for chunk in new)
        self._remembered_characters += sum(map(len, new))
        return [remembered[chunk] for chunk in chunks]

    def _tokenize(self, chunk: str) -> str:
        if self.splits_on_spaces:
            if len(chunk) > MAX_RUN and " " not in chunk:
                pieces = cut_long_runs(chunk).split()
                tokens = {piece: self._tokenize(piece) for piece in set(pieces)}
                return _SEPARATOR.join(tokens[piece] for piece in pieces)
            if chunk.isascii() and chunk.isalpha() and chunk not in self._special_cases:
                return chunk
            chunk = cut_long_runs(chunk)
        return _SEPARATOR.join([token.text for token in self._nlp.tokenizer(chunk)])


def _split(texts: list[str]) -> pa.ListArray:
    return pc.split_pattern(pa.array(texts, pa.string()), _SEPARATOR)
