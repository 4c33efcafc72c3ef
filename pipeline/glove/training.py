"""Fitting word vectors to the counts, by AdaGrad with one accumulator for each vector."""

from concurrent.futures import Executor

import numpy as np
from numba import njit

from seqcnn.model.arrays import Floats, Integers
from seqcnn.pipeline.glove.bands import Band, Pairs, band_count
from seqcnn.pipeline.params import Glove

_EXPONENT = np.float32(0.75)
_LINE = 16
"""Floats in a cache line. A row is whole lines, so that two threads never write to the same."""
BIAS, SQUARES, BIAS_SQUARES = -1, -2, -3
"""Where in a row, after the vector, the bias and AdaGrad's two accumulators stand."""


class GloveModel:
    """The rows of a band lie together, as [2 (word, context), bands, words / bands, width]."""

    def __init__(self, words: int, settings: Glove) -> None:
        self._words, self._settings = words, settings
        bands, width = band_count(words), -(-(settings.dim + 3) // _LINE) * _LINE
        self.rows = _aligned((2, bands, -(-words // bands), width))
        np.random.default_rng(settings.seed).random(dtype=np.float32, out=self.rows)
        self.rows -= 0.5
        self.rows /= settings.dim
        self.rows[..., [SQUARES, BIAS_SQUARES]] = 1

    def diagonals(self, epoch: int) -> Integers:
        return np.random.default_rng([self._settings.seed, epoch]).permutation(self.rows.shape[1])

    def train_epoch(self, epoch: int, bands: list[Band], threads: Executor) -> float:
        """Returns the cost: the mean of f(x) * error² / 2 over the pairs.

        The tiles on one diagonal share no vector, so their order and their threads do not matter.
        """
        settings = self._settings

        def train_tile(row: int, column: int) -> float:
            rows, pairs = (self.rows[0, row], self.rows[1, column]), bands[row].tile(column)
            return train_pairs(*rows, pairs, settings.dim, settings.x_max, settings.learning_rate)

        cost, rows = 0.0, np.arange(len(bands))
        for shift in self.diagonals(epoch):
            cost += sum(threads.map(train_tile, rows, np.roll(rows, -shift)))
        return cost / max(1, sum(map(len, bands)))

    def vectors(self) -> Floats:
        """[words, dim]: the sum of each word's two vectors."""
        summed = self.rows[..., : self._settings.dim].sum(0)
        return summed.swapaxes(0, 1).reshape(-1, self._settings.dim)[: self._words]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")
def train_pairs(
    word_rows: Floats,
    context_rows: Floats,
    pairs: Pairs,
    dim: int,
    x_max: float,
    learning_rate: float,
) -> float:
    rate, log_x_max, per_dim = (
        np.float32(learning_rate),
        np.float32(np.log(x_max)),
        np.float32(1 / dim),
    )
    cost = 0.0
    for pair in pairs:
        word, context = word_rows[pair["word"]], context_rows[pair["context"]]
        product = word_squares = context_squares = np.float32(0)
        for i in range(dim):
            product += word[i] * context[i]
            word_squares += word[i] * word[i]
            context_squares += context[i] * context[i]
        log_count = np.log(pair["count"])
        error = product + word[BIAS] + context[BIAS] - log_count
        gradient = error * np.exp(_EXPONENT * min(log_count - log_x_max, np.float32(0)))
        cost += 0.5 * gradient * error

        step = rate * gradient
        word_step, context_step = step / np.sqrt(word[SQUARES]), step / np.sqrt(context[SQUARES])
        for i in range(dim):
            word[i], context[i] = (
                word[i] - word_step * context[i],
                context[i] - context_step * word[i],
            )
        word[SQUARES] += step * step * context_squares * per_dim
        context[SQUARES] += step * step * word_squares * per_dim
        word[BIAS] -= step / np.sqrt(word[BIAS_SQUARES])
        context[BIAS] -= step / np.sqrt(context[BIAS_SQUARES])
        word[BIAS_SQUARES] += step * step
        context[BIAS_SQUARES] += step * step
    return cost


def _aligned(shape: tuple[int, ...]) -> Floats:
    size = int(np.prod(shape))
    memory = np.empty(size + _LINE, np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % _LINE
    return memory[skip : skip + size].reshape(shape)
