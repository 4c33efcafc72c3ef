"""Array types, and the arithmetic of ragged arrays: flat values, with offsets that bound rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Integers = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Flags = NDArray[np.bool_]
type Targets = Flags | Floats
type Arrays = dict[str, NDArray[Any]]


def offsets_of(lengths: Integers) -> Integers:
    """[rows] lengths -> [rows + 1] offsets, from zero."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def positions_in_rows(offsets: Integers) -> Integers:
    """Each value's position within its own row."""
    return np.arange(offsets[0], offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def rows_of_values(offsets: Integers) -> Integers:
    """The row that each value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def take_rows(offsets: Integers, rows: Integers, limit: int | None) -> tuple[Integers, Integers]:
    """The indices of the first `limit` values of each of `rows`, and their new offsets."""
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    if limit is not None:
        lengths = np.minimum(lengths, limit)
    taken = offsets_of(lengths)
    return np.arange(taken[-1]) + np.repeat(starts - taken[:-1], lengths), taken


def last_of_rows(values: Integers, offsets: Integers, count: int) -> tuple[Integers, Integers]:
    """The last `count` values of each row, and their new offsets."""
    lengths = np.diff(offsets).clip(max=count)
    taken = offsets_of(lengths)
    return values[np.arange(taken[-1]) + np.repeat(offsets[1:] - taken[1:], lengths)], taken


def pad_rows(values: NDArray[Any], offsets: Integers, filler: int, width: int = 1) -> NDArray[Any]:
    """[values, ...] -> [rows, longest, ...], at least `width` wide."""
    shape = len(offsets) - 1, np.diff(offsets).max(initial=width), *values.shape[1:]
    padded = np.full(shape, filler, values.dtype)
    padded[rows_of_values(offsets), positions_in_rows(offsets)] = values
    return padded
