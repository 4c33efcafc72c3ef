"""A corpus's words by count. A word's id is its rank, so the common ones are the first ids."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seqcnn.model.arrays import Integers
from seqcnn.model.documents import Documents
from seqcnn.model.errors import InputError
from seqcnn.model.vocabulary import fold


@dataclass(frozen=True)
class WordCounts:
    words: list[str]
    counts: Integers

    def at_least(self, count: int) -> list[str]:
        return self.words[: np.count_nonzero(self.counts >= count)]

    def save(self, path: Path) -> None:
        pq.write_table(pa.table({"word": self.words, "count": self.counts}), path)

    @classmethod
    def open(cls, path: Path) -> Self:
        table = pq.read_table(path)
        return cls(table["word"].to_pylist(), table["count"].to_numpy())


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
    table = pa.table({"word": list(numbers), "count": counts})
    order = pc.sort_indices(table, [("count", "descending"), ("word", "ascending")]).to_numpy()
    ranks = order.argsort().astype(np.int32)
    for shard in everything:
        shard.ids[:] = ranks[shard.ids]
    ranked = {part: Documents.concatenate(shards) for part, shards in numbered.items()}
    return WordCounts(table["word"].take(order).to_pylist(), counts[order]), ranked
