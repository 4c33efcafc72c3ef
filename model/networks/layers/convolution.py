"""Convolution and max-pooling over packed sentences, with no padding computed.

A convolution is linear in each word. So one matrix product projects each distinct word of a batch
through every tap of every filter, and a window's value is a sum of those projections. A sentence's
windows are those that fit inside it. A sentence shorter than the filter has one, filled with zeros.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seqcnn.model.compute.arrays import Floats, Integers, positions_in_rows, rows_of_values
from seqcnn.model.compute.devices import project, upload
from seqcnn.model.networks.layers import convolution_kernels as kernels
from seqcnn.model.networks.layers.packed import PackedBatch
from seqcnn.model.networks.layers.sparse_product import sparse_product


class PackedConvolution(nn.Module):
    def __init__(self, *, dim: int, ngrams: tuple[int, ...], maps: int) -> None:
        super().__init__()
        self.ngrams = ngrams
        widths = torch.tensor([width for width in ngrams for _ in range(width)])
        bounds = (widths * dim).rsqrt()[:, None, None]
        # [taps, maps, dim]: the taps of the first width in order, then those of the next.
        self.filters = nn.Parameter(torch.empty(len(widths), maps, dim).uniform_(-1, 1) * bounds)
        self.bias = nn.Parameter(torch.zeros(len(ngrams) * maps))

    def forward(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        """[distinct, dim] -> [sentences, widths * maps]"""
        pool = _KernelPooling.apply if vectors.is_cpu else pool_with_torch
        return functional.relu(
            pool(vectors, self.filters, batch, np.array(self.ngrams), precision) + self.bias
        )

    def project(self, vectors: Tensor) -> Floats:
        """[words, dim] -> [words, taps * maps]: the first half of `forward`, on the CPU."""
        return project(vectors, self.filters.flatten(0, 1), torch.float32).numpy()

    def pool(self, projected: Floats, slots: Integers, sentence_offsets: Integers) -> Tensor:
        """The second half."""
        by_tap = projected.reshape(len(projected), *self.filters.shape[:2])
        pooled, _ = kernels.pool_windows(by_tap, slots, sentence_offsets, np.array(self.ngrams))
        return torch.from_numpy(pooled).flatten(1).add_(self.bias).relu_()

    @torch.no_grad()
    def winning_windows(self, vectors: Tensor, batch: PackedBatch) -> tuple[Integers, Integers]:
        """The first token and the width of each best window, as [sentences, widths * maps]."""
        ngrams, maps = np.array(self.ngrams), self.filters.shape[1]
        starts = _pool(vectors, self.filters.flatten(0, 1), batch, ngrams)[1].numpy()
        return starts, np.minimum(ngrams.repeat(maps), np.diff(batch.sentence_offsets)[:, None])


def pool_with_torch(
    vectors: Tensor, filters: Tensor, batch: PackedBatch, ngrams: Integers, precision: torch.dtype
) -> Tensor:
    """The path for CUDA and MPS. Indices are made on the host, so that it never waits for them."""
    taps, maps, _ = filters.shape
    with_zero = functional.pad(vectors, (0, 0, 0, 1))
    projected = project(with_zero, filters.flatten(0, 1), precision).float().view(-1, maps)

    sentence_of = rows_of_values(batch.sentence_offsets)
    position = positions_in_rows(batch.sentence_offsets)
    remaining = np.diff(batch.sentence_offsets)[sentence_of] - position
    pooled, first_tap = [], 0
    for width in ngrams:
        starts = np.flatnonzero((remaining >= width) | (position == 0))[:, None]
        tap = np.arange(width)
        slots = batch.slots.take(starts + tap, mode="clip")
        slots[tap >= remaining[starts]] = len(vectors)
        rows = upload(slots * taps + first_tap + tap, vectors.device)
        owners = upload(sentence_of[starts], vectors.device)
        windows = functional.embedding(rows, projected).sum(1)
        lowest = windows.new_full((len(batch.sentence_offsets) - 1, maps), -torch.inf)
        pooled.append(lowest.scatter_reduce(0, owners.expand_as(windows), windows, "amax"))
        first_tap += width
    return torch.cat(pooled, 1)


class _KernelPooling(torch.autograd.Function):
    """The path for the CPU. One window wins each filter, so the backward pass is sparse."""

    @staticmethod
    def forward(
        ctx: Any,
        vectors: Tensor,
        filters: Tensor,
        batch: PackedBatch,
        ngrams: Integers,
        precision: Any,
    ) -> Tensor:
        vectors, weights = vectors.to(precision), filters.flatten(0, 1).to(precision)
        pooled, winners = _pool(vectors, weights, batch, ngrams)
        ctx.save_for_backward(vectors, weights)
        ctx.windows = winners, batch.slots, batch.sentence_offsets, ngrams
        return pooled

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        vectors, weights = ctx.saved_tensors
        winners, slots, offsets, ngrams = ctx.windows
        flow, winners = (own.T.contiguous().numpy() for own in (gradients[0], winners))
        by_tap = kernels.route_gradient(flow, winners, slots, offsets, ngrams, len(vectors))
        by_word = kernels.transpose(*by_tap, len(vectors))
        to_filters = _sparse_product(by_tap, vectors).unflatten(0, (int(ngrams.sum()), -1))
        return _sparse_product(by_word, weights), to_filters, None, None, None


def _pool(
    vectors: Tensor, weights: Tensor, batch: PackedBatch, ngrams: Integers
) -> tuple[Tensor, Tensor]:
    projected = project(vectors, weights, weights.dtype).unflatten(1, (int(ngrams.sum()), -1))
    values, winners = kernels.pool_windows(
        _for_kernel(projected), batch.slots, batch.sentence_offsets, ngrams
    )
    return torch.from_numpy(values).flatten(1), torch.from_numpy(winners).flatten(1)


def _sparse_product(sparse: kernels.SparseRows, dense: Tensor) -> Tensor:
    return torch.from_numpy(sparse_product(*sparse, _for_kernel(dense.detach().contiguous())))


def _for_kernel(tensor: Tensor) -> Any:
    """numpy lacks bfloat16, so a kernel gets its bits."""
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
