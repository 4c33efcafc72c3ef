"""Co-occurrences on disk. Only the tiles in training are in memory, however many pairs there are.

Of B bands, word w is row w // B of band w % B. A tile pairs one band of words with one of contexts.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seqcnn.model.compute.arrays import Integers

PAIR = np.dtype([("word", "<u2"), ("context", "<u2"), ("count", "<f4")])
"""The two rows, each within its band."""
type Pairs = NDArray[np.void]
_BAND_WORDS, _MOST_BANDS = 1500, 128


def band_count(words: int) -> int:
    """Enough for a tile's vectors to stay in the processor's cache."""
    return min(max(words // _BAND_WORDS, 4), _MOST_BANDS)


class Band:
    """A file with the offsets of its tiles, and then their pairs."""

    def __init__(self, path: Path, tiles: int) -> None:
        self._path, self._offsets = path, np.fromfile(path, "<i8", tiles + 1)

    def __len__(self) -> int:
        return int(self._offsets[-1])

    def tile(self, column: int) -> Pairs:
        first, end = self._offsets[column : column + 2].tolist()
        pairs = np.empty(end - first, PAIR)
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._offsets.nbytes + first * PAIR.itemsize)
            file.readinto(pairs.data)
        return pairs

    @staticmethod
    def write(path: Path, offsets: Integers, pairs: Pairs) -> None:
        with path.open("wb") as file:
            file.writelines([offsets.astype("<i8").data, pairs.data])
