"""While the weights are fixed, a word has to be projected through the filters only once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.text.documents import UNKNOWN

_BYTES = 2**28
_ABSENT = -1


class KeptProjections:
    """Rows of `width` floats, added as words are met. When the table is full, it starts again."""

    def __init__(self, has_vector: Flags, width: int) -> None:
        self._has_vector = has_vector
        self._places, self._used = np.full(len(has_vector), _ABSENT), 0
        self._table = np.empty((0, width), np.float32)

    def __call__(
        self, ids: Integers, project: Callable[[Integers], Floats]
    ) -> tuple[Floats, Integers]:
        """The table, and the row of it for each of `ids`."""
        ids = np.where(self._has_vector[ids], ids, UNKNOWN)
        new, width = np.unique(ids[self._places[ids] == _ABSENT]), self._table.shape[1]
        if self._used + len(new) > len(self._table):
            self._places[:], self._used, new = _ABSENT, 0, np.unique(ids)
            rows = max(len(new), _BYTES // (width * self._table.itemsize))
            self._table = np.empty((rows, width), np.float32)
        first, end = self._used, self._used + len(new)
        self._table[first:end] = project(new)
        self._places[new], self._used = np.arange(first, end), end
        return self._table, self._places[ids]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty."""
        return KeptProjections, (self._has_vector, self._table.shape[1])
