"""Channels of word vectors, each with its own coverage, and their sparse optimizer."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.compute.devices import upload
from seqcnn.model.networks.layers.channel_kernels import update_rows
from seqcnn.model.networks.layers.packed import gather
from seqcnn.model.settings import ChannelSettings
from seqcnn.model.text.documents import UNKNOWN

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
        _hold_at(channel.table, settings.norm)

    def step(self, words: Integers, gradient: Tensor, columns: slice, rate: float) -> None:
        """The channel's `columns` of [distinct, all dims] `gradient` are used, and overwritten."""
        found, device = self._channel.rows[words].astype(int), gradient.device
        updated = (found != UNKNOWN) & self._settings.trainable
        unknown = np.flatnonzero(found == UNKNOWN)
        if len(unknown):  # These words share a vector, so the first of them stands for all.
            gradient[int(unknown[0]), columns] = gather(gradient, unknown)[:, columns].sum(0)
            updated[unknown[0]] = True
        update = self._update_with_kernels if device.type == "cpu" else self._update_with_torch
        update(found[updated], gradient, np.flatnonzero(updated), columns, rate)

    def _update_with_kernels(
        self, rows: Integers, gradient: Tensor, own: Integers, columns: slice, rate: float
    ) -> None:
        state = self._channel.table.numpy(), self.mean_squares.numpy()
        rule = float(rate), _DECAY, _EPSILON, float(self._settings.norm or 0)
        update_rows(*state, rows, gradient.contiguous().numpy(), own, columns.start, rule)

    def _update_with_torch(
        self, rows: Integers, gradient: Tensor, own: Integers, columns: slice, rate: float
    ) -> None:
        table, there = self._channel.table, upload(rows, gradient.device)
        slopes = gather(gradient[:, columns], own)
        mean_squares = self.mean_squares[there].lerp(slopes.square().mean(1), 1 - _DECAY)
        self.mean_squares.index_copy_(0, there, mean_squares)
        vectors = table[there].addcmul_(slopes, -rate / (mean_squares.sqrt() + _EPSILON)[:, None])
        table.index_copy_(0, there, _hold_at(vectors, self._settings.norm))


def _hold_at(vectors: Tensor, norm: float | None) -> Tensor:
    return vectors if norm is None else functional.normalize(vectors, out=vectors).mul_(norm)
