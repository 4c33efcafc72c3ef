"""A GRU or an LSTM over packed sequences: the sentences of documents, or their words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seqcnn.model.compute.arrays import (
    Floats,
    Integers,
    pad_rows,
    positions_in_rows,
    rows_of_values,
)
from seqcnn.model.compute.devices import project
from seqcnn.model.networks.layers import recurrence_kernels as kernels
from seqcnn.model.networks.layers.memory import Memory
from seqcnn.model.networks.layers.packed import gather, pool
from seqcnn.model.settings import NetworkSettings


class Recurrence(nn.Module):
    def __init__(
        self, cell: type[nn.GRU | nn.LSTM], features: int, settings: NetworkSettings
    ) -> None:
        super().__init__()
        self.gru = cell(
            features, settings.gru_size, settings.gru_layers, bidirectional=settings.bidirectional
        )
        size = settings.gru_size * (1 + settings.bidirectional)
        self.mean_state = settings.mean_state
        self.memory = Memory(size, settings.memory_hops) if settings.memory_hops else None
        self.output_size = size * (1 + settings.mean_state + bool(self.memory))

    def forward(self, steps: Tensor, offsets: Integers, precision: torch.dtype) -> Tensor:
        """[steps, features] -> [documents, output_size], zero for an empty document."""
        on_cpu = states_with_kernels if isinstance(self.gru, nn.GRU) else states_with_padding
        run = on_cpu if steps.is_cpu else states_with_torch
        states = run(self.gru, steps, offsets, precision)
        ends = np.where(np.diff(offsets) > 0, [offsets[1:] - 1, offsets[:-1]], -1)
        directions = states.split(self.gru.hidden_size, 1)
        last = torch.cat(list(map(gather, directions, ends, strict=False)), 1)
        summary = [last]
        if self.mean_state:
            summary.append(pool(states, offsets, "mean"))
        if self.memory:
            summary.append(self.memory(last, states, offsets))
        return torch.cat(summary, 1)


def layers_of(rnn: nn.RNNBase) -> Iterator[list[Any]]:
    """Each layer's weights, as a list for each direction."""
    directions = 1 + rnn.bidirectional
    for first in range(0, len(rnn.all_weights), directions):
        yield rnn.all_weights[first : first + directions]


def states_with_torch(rnn: nn.RNNBase, steps: Tensor, offsets: Integers, _: torch.dtype) -> Tensor:
    """[steps, features] -> [steps, directions * size], for CUDA and MPS."""
    if not len(steps):
        return steps.new_zeros(0, rnn.hidden_size * (1 + rnn.bidirectional))
    # torch wants all first steps, then all second ones, each time the longest document first.
    step, length = positions_in_rows(offsets), np.diff(offsets)[rows_of_values(offsets)]
    order = np.lexsort((-length, step))
    packed = PackedSequence(gather(steps, order), torch.from_numpy(np.bincount(step)))
    return gather(rnn(packed)[0].data, order.argsort())


def states_with_padding(
    lstm: nn.RNNBase, steps: Tensor, offsets: Integers, _: torch.dtype
) -> Tensor:
    """The same for an LSTM on a CPU, where torch is fast only on padded input."""
    owners = rows_of_values(offsets)
    forwards = np.arange(len(steps))
    backwards = offsets[owners] + offsets[owners + 1] - 1 - forwards
    start = (steps.new_zeros(1, len(offsets) - 1, lstm.hidden_size),) * 2
    for layer in layers_of(lstm):
        directions = []
        for weights, order in zip(layer, (forwards, backwards), strict=False):
            padded = pad_rows(order, offsets, -1)
            options = True, 1, 0.0, torch.is_grad_enabled(), False, True  # One layer, batch first.
            states = torch.lstm(gather(steps, padded), start, weights, *options)[0]
            directions.append(gather(states.flatten(0, 1), np.flatnonzero(padded >= 0)[order]))
        steps = torch.cat(directions, 1)
    return steps


def states_with_kernels(
    gru: nn.RNNBase, steps: Tensor, offsets: Integers, precision: torch.dtype
) -> Tensor:
    """The same for a GRU on a CPU, where torch spends its time on calling small operations."""
    start = np.zeros((1 + gru.bidirectional, gru.hidden_size), np.float32)
    for layer in layers_of(gru):
        steps = gru_layer(layer, steps, offsets, start, precision)
    return steps


def gru_layer(
    layer: list[Any], steps: Tensor, offsets: Integers, start: Floats, precision: torch.dtype
) -> Tensor:
    """[steps, features] -> [steps, directions * size], from a [directions, size] state."""
    input_weights, weights, input_bias, bias = map(torch.stack, zip(*layer, strict=True))
    inputs = project(steps, input_weights.flatten(0, 1), precision).float()
    inputs = inputs.unflatten(1, input_bias.shape) + input_bias
    return _KernelGRU.apply(inputs, weights, bias, offsets, start).flatten(1)


class _KernelGRU(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weights: Tensor, bias: Tensor, offsets: Any, start: Any
    ) -> Tensor:
        arrays = (tensor.contiguous().numpy() for tensor in (inputs, weights.mT, bias))
        states, ctx.previous, ctx.gates = kernels.run_gru(*arrays, offsets, start)
        ctx.offsets = offsets
        ctx.save_for_backward(weights)
        return torch.from_numpy(states)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        arrays = (tensor.detach().contiguous().numpy() for tensor in gradients + ctx.saved_tensors)
        results = kernels.unwind_gru(*arrays, ctx.previous, ctx.gates, ctx.offsets)
        to_inputs, to_recurrent = map(torch.from_numpy, results)
        to_weights = torch.einsum("sdg,sdh->dgh", to_recurrent, torch.from_numpy(ctx.previous))
        return to_inputs, to_weights, to_recurrent.sum(0), None, None
