"""Fitting word vectors to the counts, by AdaGrad with one accumulator for each vector."""

import math
from concurrent.futures import Executor

import numpy as np

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import CACHE_LINE, aligned, kernel, prefetch
from seqcnn.pipeline.config.params import Glove
from seqcnn.pipeline.words.glove.bands import Band, Pairs, band_count

_EXPONENT = np.float32(0.75)
_LINE = CACHE_LINE // 4
"""Floats in a cache line. A row is whole lines, so that two threads never write to the same."""
_STRIDE = 64
"""Floats in a turn of the vectorized loops. Zeros fill a vector up to whole turns."""
BIAS, SQUARES, BIAS_SQUARES = -1, -2, -3
"""Where in a row's last line the bias and AdaGrad's two accumulators stand."""


class GloveModel:
    """The rows of a band lie together, as [2 (word, context), bands, words / bands, width]."""

    def __init__(self, words: int, settings: Glove) -> None:
        self._words, self._settings = words, settings
        bands, width = band_count(words), -(-settings.dim // _STRIDE) * _STRIDE + _LINE
        self.rows = aligned((2, bands, -(-words // bands), width), np.float32)
        np.random.default_rng(settings.seed).random(dtype=np.float32, out=self.rows)
        self.rows -= 0.5
        self.rows /= settings.dim
        self.rows[..., settings.dim :] = 0
        self.rows[..., [SQUARES, BIAS_SQUARES]] = 1

    def diagonals(self, epoch: int) -> Integers:
        return np.random.default_rng([self._settings.seed, epoch]).permutation(self.rows.shape[1])

    def train_epoch(self, epoch: int, bands: list[Band], threads: Executor) -> float:
        """Returns the cost: the mean of f(x) * error² / 2 over the pairs.

        The tiles on one diagonal share no vector, so their order and their threads do not matter.
        """
        settings = self._settings
        rate = settings.learning_rate * (1 - (epoch - 1) / settings.epochs)

        def train_tile(row: int, column: int) -> float:
            rows, pairs = (self.rows[0, row], self.rows[1, column]), bands[row].tile(column)
            logs = np.log(pairs["count"])
            weights = np.exp(_EXPONENT * (logs - math.log(settings.x_max)).clip(max=0))
            return train_pairs(*rows, pairs, logs, weights, settings.dim, rate)

        cost, rows = 0.0, np.arange(len(bands))
        for shift in self.diagonals(epoch):
            cost += sum(threads.map(train_tile, rows, np.roll(rows, -shift)))
        return cost / max(1, sum(map(len, bands)))

    def vectors(self) -> Floats:
        """[words, dim]: the sum of each word's two vectors."""
        summed = self.rows[..., : self._settings.dim].sum(0)
        return summed.swapaxes(0, 1).reshape(-1, self._settings.dim)[: self._words]


@kernel(nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")
def train_pairs(
    words: Floats,
    contexts: Floats,
    pairs: Pairs,
    logs: Floats,
    weights: Floats,
    dim: int,
    learning_rate: float,
) -> float:
    """`words` and `contexts` are the rows of a tile's two bands."""
    rate, per_dim, width = np.float32(learning_rate), np.float32(1 / dim), words.shape[1]
    cost, one = 0.0, np.float32(1)
    for n, pair in enumerate(pairs):
        w, c, soon = pair["word"], pair["context"], pairs[min(n + 2, len(pairs) - 1)]
        for line in range(0, width, _LINE):
            prefetch(words, (soon["word"], line))
            prefetch(contexts, (soon["context"], line))
        product = word_squares = context_squares = np.float32(0)
        for i in range(width - _LINE):
            product += words[w, i] * contexts[c, i]
            word_squares += words[w, i] * words[w, i]
            context_squares += contexts[c, i] * contexts[c, i]
        error = product + words[w, BIAS] + contexts[c, BIAS] - logs[n]
        cost += 0.5 * weights[n] * error * error

        word_scale = one / np.sqrt(words[w, SQUARES])
        context_scale = one / np.sqrt(contexts[c, SQUARES])
        # A step that took away more than the whole error could grow without bound.
        gain = word_scale * context_squares + context_scale * word_squares
        step = min(rate * weights[n], one / gain) * error
        word_step, context_step = step * word_scale, step * context_scale
        for i in range(width - _LINE):
            word, context = words[w, i], contexts[c, i]
            words[w, i], contexts[c, i] = word - word_step * context, context - context_step * word
        words[w, SQUARES] += step * step * context_squares * per_dim
        contexts[c, SQUARES] += step * step * word_squares * per_dim
        words[w, BIAS] -= step / np.sqrt(words[w, BIAS_SQUARES])
        contexts[c, BIAS] -= step / np.sqrt(contexts[c, BIAS_SQUARES])
        words[w, BIAS_SQUARES] += step * step
        contexts[c, BIAS_SQUARES] += step * step
    return cost
