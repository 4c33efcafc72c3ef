"""Documents as flat word ids and two levels of offsets, which is Arrow's own layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from seqcnn.model.compute.arrays import Integers, offsets_of, take_rows

UNKNOWN = 0
"""The id of every word outside a classifier's vocabulary."""
_WORDS_FOR_A_SENTENCE = 8


@dataclass(frozen=True)
class Limits:
    """The most sentences of a document, and words of a sentence, that are read."""

    sentences: int | None = None
    words: int | None = None


NO_LIMITS = Limits()


@dataclass(frozen=True)
class Documents:
    ids: Integers
    """[tokens]"""
    sentence_offsets: Integers
    """[sentences + 1], into `ids`."""
    document_offsets: Integers
    """[documents + 1], into the sentences."""
    renumbering: Integers | None = None
    """What `take` makes of each id, so that a mapped file serves any vocabulary unchanged."""

    def __len__(self) -> int:
        return len(self.document_offsets) - 1

    @classmethod
    def from_arrow(cls, nested: pa.Array, ids: Integers) -> Self:
        """The given ids, in the shape of an array of lists of lists."""
        lengths = (level.value_lengths().to_numpy() for level in (nested.flatten(), nested))
        return cls(ids, *map(offsets_of, lengths))

    @classmethod
    def concatenate(cls, parts: list[Documents]) -> Self:
        def join(arrays: list[Integers]) -> Integers:
            return np.concatenate([np.empty(0, np.int32), *arrays])

        return cls(
            join([part.ids for part in parts]),
            offsets_of(join([np.diff(part.sentence_offsets) for part in parts])),
            offsets_of(join([np.diff(part.document_offsets) for part in parts])),
        )

    @classmethod
    def open(cls, path: Path, renumbering: Integers | None = None) -> Self:
        """Map a file that `save` wrote. Nothing is copied or read until it is used."""
        documents = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0).column(0)
        sentences = documents.values
        arrays = (sentences.values, sentences.offsets, documents.offsets)
        ids, sentence_offsets, document_offsets = (array.to_numpy() for array in arrays)
        return cls(ids, sentence_offsets, document_offsets, renumbering)

    def save(self, path: Path) -> None:
        sentences = pa.LargeListArray.from_arrays(self.sentence_offsets, self.ids)
        documents = pa.LargeListArray.from_arrays(self.document_offsets, sentences)
        batch = pa.record_batch({"ids": documents})
        with pa.ipc.new_file(str(path), batch.schema) as file:
            file.write_batch(batch)

    @cached_property
    def token_offsets(self) -> Integers:
        """[documents + 1], into `ids`."""
        return self.sentence_offsets[self.document_offsets]

    def take(self, rows: Integers, limits: Limits = NO_LIMITS) -> Documents:
        """A copy of the given documents, cut to `limits`."""
        sentences, document_offsets = take_rows(self.document_offsets, rows, limits.sentences)
        tokens, sentence_offsets = take_rows(self.sentence_offsets, sentences, limits.words)
        return Documents(self.words_at(tokens), sentence_offsets, document_offsets)

    def part(self, first: int, end: int) -> Documents:
        """These sentences, as one document."""
        offsets = self.sentence_offsets[first : end + 1]
        ids = self.words_at(np.arange(offsets[0], offsets[-1]))
        return Documents(ids, offsets - offsets[0], np.array([0, len(offsets) - 1]))

    def words_at(self, tokens: Integers) -> Integers:
        ids = self.ids[tokens]
        return ids if self.renumbering is None else self.renumbering[ids]

    def hashes(self) -> Integers:
        """[documents]: the same for copies, and for others that have the same words."""
        mixed = (self.ids.astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
        mixed ^= mixed >> 32
        sums = np.cumulative_sum(mixed * mixed, include_initial=True)
        return np.diff(sums[self.token_offsets])

    def batches(
        self, rows: Integers, limits: Limits, tokens: int, least: int = 0
    ) -> Iterator[Documents]:
        """The given documents in order, in batches of about `tokens` words.

        A document counts as `least` words or more, and so many for each sentence as that costs in
        memory. One that is over the size comes alone.
        """
        words = self.token_offsets[rows + 1] - self.token_offsets[rows]
        sentences = self.document_offsets[rows + 1] - self.document_offsets[rows]
        sizes = np.maximum(words.clip(least), _WORDS_FOR_A_SENTENCE * sentences) + 1
        ends = np.diff(np.cumsum(sizes) // tokens).astype(bool) | (sizes[:-1] > tokens)
        for batch in np.split(rows, np.flatnonzero(ends) + 1):
            yield self.take(batch, limits)
