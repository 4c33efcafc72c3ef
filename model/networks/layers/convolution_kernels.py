"""The CPU's loops for the packed convolution. No result depends on the number of threads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import prange, types
from numba.extending import overload

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import CACHE_LINE, kernel, prefetch

type SparseRows = tuple[Integers, Integers, Floats]
"""A matrix in compressed rows: offsets, columns and values."""
_PARTS = 4
"""The most threads that transpose one. More would share too many cache lines."""
_WINDOWS = 256
"""The most that are summed at once, however long the sentence."""


def _as_float(value: Any) -> Any:
    """In a kernel: a float32, from itself or from the bits of a bfloat16."""
    raise TypeError("only kernels can call this")


@overload(_as_float)
def _compile_as_float(value: Any) -> Callable[[Any], Any]:
    def from_bits(value: Any) -> Any:
        return np.uint32(np.uint32(value) << np.uint32(16)).view(np.float32)

    def unchanged(value: Any) -> Any:
        return value

    return from_bits if value == types.uint16 else unchanged


@kernel(parallel=True)
def pool_windows(
    projected: Any, slots: Integers, sentence_offsets: Integers, ngrams: Integers
) -> tuple[Floats, Integers]:
    """Each filter's best window in each sentence: its value, and its first token.

    [distinct, taps, maps] -> twice [sentences, widths, maps]
    """
    sentences, maps = len(sentence_offsets) - 1, projected.shape[2]
    pooled = np.empty((sentences, len(ngrams), maps), np.float32)
    winners = np.empty(pooled.shape, np.int32)
    for sentence in prange(sentences):
        first, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        windows = np.empty((min(end - first, _WINDOWS), maps), np.float32)
        first_tap = 0
        for group, width in enumerate(ngrams):
            best, winner = pooled[sentence, group], winners[sentence, group]
            stop = max(first + 1, end - width + 1)
            for start in range(first, stop, _WINDOWS):
                count = min(stop - start, _WINDOWS)
                windows[:count] = 0
                for token in range(min(count + width - 1, end - start)):
                    slot, soon = slots[start + token], slots[min(start + token + 3, len(slots) - 1)]
                    for i in range(0, width * maps, CACHE_LINE // projected.itemsize):
                        prefetch(projected, (soon, first_tap, i))
                    for tap in range(max(0, token - count + 1), min(width, token + 1)):
                        own = first_tap + tap
                        for i in range(maps):
                            windows[token - tap, i] += _as_float(projected[slot, own, i])
                if start == first:
                    for i in range(maps):
                        best[i], winner[i] = windows[0, i], first
                for window in range(count):
                    for i in range(maps):
                        if windows[window, i] > best[i]:
                            best[i], winner[i] = windows[window, i], start + window
            first_tap += width
    return pooled, winners


@kernel(parallel=True)
def route_gradient(
    gradient: Floats,
    winners: Integers,
    slots: Integers,
    sentence_offsets: Integers,
    ngrams: Integers,
    distinct: int,
) -> SparseRows:
    """The gradient of the projections, [taps * maps, distinct], from that of the best windows.

    `gradient` and `winners` are [widths * maps, sentences].
    """
    maps, sentences = len(gradient) // len(ngrams), gradient.shape[1]
    rows = ngrams.sum() * maps
    words = np.empty((rows, sentences), np.int32)
    sums = np.empty((rows, sentences), np.float32)
    lengths = np.zeros(rows + 1, np.int32)
    for feature_map in prange(maps):
        totals = np.zeros(distinct, np.float32)
        active = np.empty(sentences, np.int64)
        row = np.int64(feature_map)
        for group, width in enumerate(ngrams):
            flow, winner = gradient[group * maps + feature_map], winners[group * maps + feature_map]
            count = 0
            for sentence in range(sentences):
                active[count] = sentence
                count += flow[sentence] != 0
            for tap in range(width):
                seen = 0
                for sentence in active[:count]:
                    token = winner[sentence] + tap
                    if token < sentence_offsets[sentence + 1]:
                        word = slots[token]
                        words[row, seen] = word
                        seen += totals[word] == 0
                        totals[word] += flow[sentence]
                for entry in range(seen):
                    sums[row, entry], totals[words[row, entry]] = totals[words[row, entry]], 0
                lengths[row + 1] = seen
                row += maps
    offsets = np.cumsum(lengths).astype(np.int32)
    columns, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    for r in prange(rows):
        for entry in range(lengths[r + 1]):
            columns[offsets[r] + entry] = words[r, entry]
            values[offsets[r] + entry] = sums[r, entry]
    return offsets, columns, values


@kernel(parallel=True)
def transpose(offsets: Integers, columns: Integers, values: Floats, width: int) -> SparseRows:
    bounds = np.arange(_PARTS + 1) * (len(offsets) - 1) // _PARTS
    free = np.zeros((_PARTS, width), np.int32)
    for part in prange(_PARTS):
        for column in columns[offsets[bounds[part]] : offsets[bounds[part + 1]]]:
            free[part, column] += 1
    new_offsets, end = np.zeros(width + 1, np.int32), 0
    for column in range(width):
        for part in range(_PARTS):
            free[part, column], end = end, end + free[part, column]
        new_offsets[column + 1] = end
    new_columns, new_values = np.empty_like(columns), np.empty_like(values)
    for part in prange(_PARTS):
        for row in range(bounds[part], bounds[part + 1]):
            for entry in range(offsets[row], offsets[row + 1]):
                place = free[part, columns[entry]]
                new_columns[place], new_values[place] = row, values[entry]
                free[part, columns[entry]] = place + 1
    return new_offsets, new_columns, new_values
