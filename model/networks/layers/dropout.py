"""Dropout in one pass. On a CPU, torch spends longer on the mask than on the layer that follows."""

from typing import Any

import numpy as np
import torch
from numba import prange
from torch import Tensor, nn

from seqcnn.model.compute.arrays import Floats
from seqcnn.model.compute.compiling import kernel


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        return _KernelDropout.apply(input, self.p, int(torch.randint(2**32, ())))


class _KernelDropout(torch.autograd.Function):
    """No mask is kept: the backward pass makes the same one from the seed."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, share: float, seed: int) -> Tensor:
        ctx.mask = share, seed
        return _masked(values, share, seed)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return _masked(gradients[0], *ctx.mask), None, None


def _masked(values: Tensor, share: float, seed: int) -> Tensor:
    flat, result = values.detach().float().contiguous().view(-1), torch.empty(values.shape)
    _drop(flat.numpy(), share, seed, result.view(-1).numpy())
    return result.to(values.dtype)


@kernel(parallel=True)
def _drop(values: Floats, share: float, seed: int, result: Floats) -> None:
    """A place's random bits are a hash of it and the seed, with MurmurHash3's last constants."""
    u32 = np.uint32
    lowest, scale = u32(share * 2**32), np.float32(1 / (1 - share))
    for i in prange(len(values)):
        bits = u32(u32(i) + u32(seed))
        bits = u32(u32(bits ^ bits >> u32(16)) * u32(0x85EBCA6B))
        bits = u32(u32(bits ^ bits >> u32(13)) * u32(0xC2B2AE35))
        result[i] = values[i] * (scale if bits >= lowest else np.float32(0))
