"""Word n-grams as features. This module needs no torch."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, Self

import numpy as np

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import kernel
from seqcnn.model.part import State
from seqcnn.model.text.documents import UNKNOWN, Documents

_MULTIPLIER, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_EMPTY = -1

type Weighting = Literal["tfidf", "binary", "cosine"]
"""tfidf is (1 + log count) * idf, and the others are 1. All but binary are scaled to length 1."""


@dataclass(frozen=True)
class Features:
    """Each document's distinct n-grams, and their values: a matrix in compressed rows."""

    offsets: Integers
    ids: Integers
    values: Floats


@dataclass(frozen=True)
class Ngrams:
    """The n-grams that a model knows, each by a 64-bit hash of its word ids."""

    longest: int
    keys: Integers
    idf: Floats
    weighting: Weighting

    @classmethod
    def learn(
        cls, documents: Documents, longest: int, most: int, weighting: Weighting = "tfidf"
    ) -> Self:
        """The `most` commonest of the n-grams that stand in two or more different documents."""
        _, originals = np.unique(documents.hashes(), return_index=True)
        keys = _distinct_keys(documents, originals, longest)
        keys.sort()
        repeats, extra = np.unique_counts(keys[1:][keys[1:] == keys[:-1]])
        commonest = np.argsort(-extra, kind="stable")[:most]
        idf = 1 + np.log((len(originals) + 1) / (extra[commonest] + 2))
        return cls(longest, repeats[commonest], idf.astype(np.float32), weighting)

    def save(self) -> State:
        settings = {"longest": self.longest, "weighting": self.weighting}
        return State(settings, {"keys": self.keys, "idf": self.idf})

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(keys=state.arrays["keys"], idf=state.arrays["idf"], **state.settings)

    def __len__(self) -> int:
        return len(self.keys)

    def at_tokens(self, documents: Documents) -> Integers:
        """[tokens, longest]: the id of the n-gram of each length that starts at a token, or -1."""
        keys = _keys_at_tokens(documents.ids, documents.token_offsets, self.longest)
        return _find(keys.ravel(), self.keys, self._table).reshape(keys.shape)

    def features(self, documents: Documents) -> Features:
        found = self.at_tokens(documents).ravel()
        offsets, ids, values = _weigh(found, documents.token_offsets * self.longest, self.idf)
        if self.weighting != "tfidf":
            lengths = np.diff(offsets)
            values[:] = 1 if self.weighting == "binary" else lengths.repeat(lengths) ** -0.5
        return Features(offsets, ids, values)

    @cached_property
    def _table(self) -> Integers:
        return _build_table(self.keys, 2 ** (2 * len(self.keys)).bit_length())


@kernel(nogil=True)
def _keys_at_tokens(ids: Integers, token_offsets: Integers, longest: int) -> Integers:
    """Zero where an n-gram would run past its document, or hold an unknown word."""
    keys = np.zeros((len(ids), longest), np.uint64)
    for document in range(len(token_offsets) - 1):
        end = token_offsets[document + 1]
        for start in range(token_offsets[document], end):
            key = np.uint64(1)
            for n in range(min(longest, end - start)):
                if ids[start + n] == UNKNOWN:
                    break
                key = (key * _MULTIPLIER + np.uint64(ids[start + n])) * _MULTIPLIER
                key ^= key >> _SHIFT
                keys[start, n] = key
    return keys


def _distinct_keys(documents: Documents, rows: Integers, longest: int) -> Integers:
    """The keys of the given documents, each once for every one of them that has it."""
    keys = _keys_at_tokens(documents.ids, documents.token_offsets, longest)
    keys[~np.isin(np.arange(len(documents)), rows).repeat(np.diff(documents.token_offsets))] = 0
    for first, end in pairwise(documents.token_offsets):
        own = keys[first:end].ravel()
        own.sort()
        own[1:][own[1:] == own[:-1]] = 0
    return keys[keys != 0]


@kernel()
def _build_table(keys: Integers, size: int) -> Integers:
    """An open-addressed hash table of the keys' indices. `size` is a power of two."""
    table = np.full(size, _EMPTY, np.int32)
    for index, key in enumerate(keys):
        slot = np.int64(key >> _SHIFT) & (size - 1)
        while table[slot] != _EMPTY:
            slot = (slot + 1) & (size - 1)
        table[slot] = index
    return table


@kernel(nogil=True)
def _find(wanted: Integers, keys: Integers, table: Integers) -> Integers:
    found = np.empty(len(wanted), np.int32)
    for i, key in enumerate(wanted):  # A loop of its own, so that the cache misses overlap.
        found[i] = table[np.int64(key >> _SHIFT) & (len(table) - 1)]
    for i, key in enumerate(wanted):
        slot = np.int64(key >> _SHIFT)
        while found[i] != _EMPTY and keys[found[i]] != key:
            slot += 1
            found[i] = table[slot & (len(table) - 1)]
    return found


@kernel(nogil=True)
def _weigh(found: Integers, bounds: Integers, idf: Floats) -> tuple[Integers, Integers, Floats]:
    offsets = np.zeros(len(bounds), np.int64)
    ids, values = np.empty(len(found), np.int32), np.empty(len(found), np.float32)
    counts = np.zeros(len(idf), np.int32)
    end = 0
    for document in range(len(bounds) - 1):
        start, squares = end, 0.0
        for ngram in found[bounds[document] : bounds[document + 1]]:
            if ngram != _EMPTY:
                ids[end] = ngram
                end += counts[ngram] == 0
                counts[ngram] += 1
        for entry in range(start, end):
            count, counts[ids[entry]] = counts[ids[entry]], 0
            values[entry] = idf[ids[entry]] * (1 + np.log(count) if count > 1 else 1)
            squares += values[entry] ** 2
        values[start:end] /= np.sqrt(squares)
        offsets[document + 1] = end
    return offsets, ids[:end].copy(), values[:end].copy()
