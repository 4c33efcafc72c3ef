"""Texts that stand more than once in an ingested file, with different labels."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from seqcnn.pipeline.labels import fold


def find_conflicts(documents: Path) -> list[list[str]]:
    """For each such text, its first place and those that disagree with it."""
    digests = pq.read_table(documents, columns=["digest"])["digest"].to_numpy()
    ordered = np.sort(digests)
    repeated = np.isin(digests, ordered[1:][ordered[1:] == ordered[:-1]])
    first: dict[int, tuple[str, frozenset[str]]] = {}
    conflicts: dict[int, list[str]] = {}
    start = 0
    for batch in pq.ParquetFile(documents).iter_batches(columns=["digest", "place", "labels"]):
        copies = batch.filter(repeated[start : start + len(batch)])
        start += len(batch)
        for digest, place, names in zip(*copies.to_pydict().values(), strict=True):
            labels = _label_set(tuple(names))
            first_place, first_labels = first.setdefault(digest, (place, labels))
            if labels != first_labels:
                conflicts.setdefault(digest, [first_place]).append(place)
    return list(conflicts.values())


@lru_cache(maxsize=2**16)
def _label_set(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(fold, names))
