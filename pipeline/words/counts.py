"""A corpus's words by count. A word's id is its rank, so the common ones are the first ids.

A word that only one document has could give that document away. Such words rank after all others,
and no model learns them.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seqcnn.model.compute.arrays import Flags, Integers
from seqcnn.model.errors import InputError
from seqcnn.model.text.documents import Documents
from seqcnn.model.text.vocabulary import fold


@dataclass(frozen=True)
class WordCounts:
    words: list[str]
    counts: Integers
    shared: Flags
    """Whether two documents that are not copies have the word."""

    def at_least(self, count: int) -> list[str]:
        """The words that occur so often, and in more than one document."""
        return self.words[: np.count_nonzero((self.counts >= count) & self.shared)]

    def save(self, path: Path) -> None:
        columns = {"word": self.words, "count": self.counts, "shared": self.shared}
        pq.write_table(pa.table(columns), path)

    @classmethod
    def open(cls, path: Path) -> Self:
        words, counts, shared = pq.read_table(path).columns
        return cls(words.to_pylist(), counts.to_numpy(), shared.to_numpy())


def count_words(
    parts: Mapping[str, Iterable[pa.ListArray]], lowercase: bool
) -> tuple[WordCounts, dict[str, Documents]]:
    """The words in all the parts' shards, and each part's documents as ids."""
    numbers: dict[str, int] = {}

    def number(shard: pa.ListArray) -> Documents:
        tokens = shard.flatten().flatten()
        words = fold(tokens.dictionary, lowercase).to_pylist()
        ids = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
        return Documents.from_arrow(shard, ids[tokens.indices.to_numpy()])

    numbered = {part: list(map(number, shards)) for part, shards in parts.items()}
    if not any(len(shard.ids) for shard in numbered["train"]):
        raise InputError("The train texts hold no words. Check corpus.text_column in params.yaml.")
    everything = list(chain.from_iterable(numbered.values()))
    counts = np.zeros(len(numbers), np.int64)
    for shard in everything:
        np.add.at(counts, shard.ids, 1)
    shared = _shared(everything, len(numbers))
    table = pa.table({"word": list(numbers), "count": counts, "shared": shared})
    keys = [("shared", "descending"), ("count", "descending"), ("word", "ascending")]
    order = pc.sort_indices(table, keys).to_numpy()
    ranks = order.argsort().astype(np.int32)
    for shard in everything:
        shard.ids[:] = ranks[shard.ids]
    ranked = {part: Documents.concatenate(shards) for part, shards in numbered.items()}
    return WordCounts(table["word"].take(order).to_pylist(), counts[order], shared[order]), ranked


def _shared(shards: list[Documents], words: int) -> Flags:
    lowest, highest = np.full(words, 2**64 - 1, np.uint64), np.zeros(words, np.uint64)
    for shard in shards:
        owners = shard.hashes().repeat(np.diff(shard.token_offsets))
        np.minimum.at(lowest, shard.ids, owners)
        np.maximum.at(highest, shard.ids, owners)
    return lowest < highest
