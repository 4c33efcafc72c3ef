"""Channels of word vectors, each with its own coverage, and their sparse optimizer."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seqcnn.model.arrays import Integers
from seqcnn.model.devices import upload
from seqcnn.model.documents import UNKNOWN
from seqcnn.model.settings import ChannelSettings

_DECAY, _EPSILON = 0.9, 1e-8


class Channel(nn.Module):
    """`rows` gives each word's row of `table`. The words that it lacks share the first row."""

    table: Tensor

    def __init__(self, table: Tensor, rows: Integers) -> None:
        super().__init__()
        self.register_buffer("table", table)
        self.rows = rows

    @property
    def dim(self) -> int:
        return self.table.shape[1]

    def forward(self, words: Integers) -> Tensor:
        """[distinct] -> [distinct, dim]"""
        return self.table.index_select(0, upload(self.rows[words], self.table.device))


class ChannelOptimizer:
    """RMSProp with one running mean for each vector, which touches only the vectors of a batch."""

    def __init__(self, channel: Channel, settings: ChannelSettings) -> None:
        self._channel, self._settings = channel, settings
        self.mean_squares = channel.table.new_zeros(len(channel.table))
        self._constrain(channel.table)

    def step(self, words: Integers, gradient: Tensor, rate: float) -> None:
        """`gradient` is [distinct, dim], for the vectors of `words`."""
        if not len(words):
            return
        table = self._channel.table
        found = self._channel.rows[words]
        updated = np.flatnonzero((found != UNKNOWN) & self._settings.trainable)
        rows, own, shared = (
            upload(indices.astype(int), table.device)
            for indices in (
                np.r_[UNKNOWN, found[updated]],
                np.r_[0, updated],
                np.flatnonzero(found == UNKNOWN),
            )
        )
        gradient, unknown = gradient.index_select(0, own), gradient.index_select(0, shared)
        gradient[UNKNOWN] = unknown.sum(0)

        squares = torch.linalg.vector_norm(gradient, dim=1).square() / table.shape[1]
        mean_squares = self.mean_squares[rows].lerp(squares, 1 - _DECAY)
        self.mean_squares[rows] = mean_squares
        vectors = table.index_select(0, rows)
        vectors.addcmul_(gradient, -rate / (mean_squares.sqrt() + _EPSILON)[:, None])
        table.index_copy_(0, rows, self._constrain(vectors))

    def _constrain(self, vectors: Tensor) -> Tensor:
        if self._settings.norm is None:
            return vectors
        return functional.normalize(vectors, out=vectors).mul_(self._settings.norm)
