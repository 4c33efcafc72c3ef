"""A GRU over each document's sentences, packed as they come from the convolution."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

from seqcnn.model import recurrence_kernels as kernels
from seqcnn.model.arrays import Integers, positions_in_rows, rows_of_values
from seqcnn.model.devices import project


class SentenceGRU(nn.Module):
    def __init__(self, *, features: int, size: int, bidirectional: bool, mean_state: bool) -> None:
        super().__init__()
        self.gru = nn.GRU(features, size, bidirectional=bidirectional)
        self.mean_state = mean_state
        self.output_size = size * (1 + bidirectional) * (1 + mean_state)

    def forward(self, sentences: Tensor, offsets: Integers, precision: torch.dtype) -> Tensor:
        """[sentences, features] -> [documents, output_size], zero for an empty document."""
        run = states_with_kernels if sentences.is_cpu else states_with_torch
        states = functional.pad(run(self.gru, sentences, offsets, precision), (0, 0, 0, 1))
        has_sentences, zero = np.diff(offsets) > 0, len(sentences)
        ends = np.where(has_sentences, [offsets[1:] - 1, offsets[:-1]], zero)
        directions = states.split(self.gru.hidden_size, 1)
        summary = [
            direction.index_select(0, torch.as_tensor(end, device=states.device))
            for direction, end in zip(directions, ends, strict=False)
        ]
        if self.mean_state:
            summary.append(pool_sentences(states[:zero], offsets, "mean"))
        return torch.cat(summary, 1)


def pool_sentences(sentences: Tensor, offsets: Integers, mode: str) -> Tensor:
    """[sentences, features] -> [documents, features], by "mean" or "max"."""
    rows = torch.arange(len(sentences), device=sentences.device)
    starts = torch.as_tensor(offsets[:-1], device=sentences.device)
    return functional.embedding_bag(rows, sentences, starts, mode=mode)


def states_with_torch(gru: nn.GRU, sentences: Tensor, offsets: Integers, _: torch.dtype) -> Tensor:
    """[sentences, features] -> [sentences, directions * size], for CUDA and MPS."""
    if not len(sentences):
        return sentences.new_zeros(0, gru.hidden_size * (1 + gru.bidirectional))
    # torch wants all first sentences, then all second ones, each time the longest document first.
    step, length = positions_in_rows(offsets), np.diff(offsets)[rows_of_values(offsets)]
    order = np.lexsort((-length, step))
    there, back = (torch.as_tensor(o, device=sentences.device) for o in (order, order.argsort()))
    packed = PackedSequence(sentences.index_select(0, there), torch.from_numpy(np.bincount(step)))
    return gru(packed)[0].data.index_select(0, back)


def states_with_kernels(
    gru: nn.GRU, sentences: Tensor, offsets: Integers, precision: torch.dtype
) -> Tensor:
    """The same for the CPU, where torch spends its time on calling many small operations."""
    input_weights, weights, input_bias, bias = map(torch.stack, zip(*gru.all_weights, strict=True))
    inputs = project(sentences, input_weights.flatten(0, 1), precision).float()
    inputs = inputs.unflatten(1, input_bias.shape) + input_bias
    return _KernelGRU.apply(inputs, weights, bias, offsets).flatten(1)


class _KernelGRU(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, bias: Tensor, offsets: Any) -> Tensor:
        arrays = (tensor.contiguous().numpy() for tensor in (inputs, weights.mT, bias))
        states, ctx.previous, ctx.gates = kernels.run_gru(*arrays, offsets)
        ctx.offsets = offsets
        ctx.save_for_backward(weights)
        return torch.from_numpy(states)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        arrays = (tensor.detach().contiguous().numpy() for tensor in gradients + ctx.saved_tensors)
        results = kernels.unwind_gru(*arrays, ctx.previous, ctx.gates, ctx.offsets)
        to_inputs, to_recurrent = map(torch.from_numpy, results)
        to_weights = torch.einsum("sdg,sdh->dgh", to_recurrent, torch.from_numpy(ctx.previous))
        return to_inputs, to_weights, to_recurrent.sum(0), None
