"""The recurrence over one very long document, with only a piece of it in memory at a time.

Only the states between the pieces are kept. Any piece's own states are made again from those, so
the result is that of reading the document whole.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.networks.layers.recurrence import Recurrence, gru_layer, layers_of


def read_in_pieces(
    recurrence: Recurrence, piece: Callable[[int], Tensor], count: int, precision: torch.dtype
) -> Tensor:
    """[output_size], where `piece` gives the [steps, features] of each of `count` pieces."""
    gru, layers, pieces = recurrence.gru, list(layers_of(recurrence.gru)), range(count)
    starts = np.zeros((len(layers), count, 1 + gru.bidirectional, gru.hidden_size), np.float32)

    def states(number: int, depth: int = len(layers)) -> Tensor:
        steps = piece(number)
        for layer, start in zip(layers[:depth], starts[:depth, number], strict=True):
            steps = gru_layer(layer, steps, np.array([0, len(steps)]), start, precision)
        return steps

    def end(steps: Tensor, backwards: int) -> Tensor:
        return steps[0 if backwards else -1].split(gru.hidden_size)[backwards]

    orders = [pieces, pieces[::-1]][: 1 + gru.bidirectional]
    for layer in range(len(layers)):
        for backwards, order in enumerate(orders):
            for number, following in pairwise(order):
                starts[layer, following, backwards] = end(states(number, layer + 1), backwards)

    last = torch.cat([end(states(order[-1]), backwards) for backwards, order in enumerate(orders)])
    summary = [last]
    if recurrence.mean_state:
        sums, sizes = zip(*((own.sum(0), len(own)) for own in map(states, pieces)), strict=True)
        summary.append(torch.stack(sums).sum(0) / sum(sizes))
    if recurrence.memory:
        summary.append(recurrence.memory.in_pieces(last, lambda: map(states, pieces)))
    return torch.cat(summary)
