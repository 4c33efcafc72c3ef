"""An attention memory, read in several hops (after Sukhbaatar et al., 2015)."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn

from seqcnn.model.compute.arrays import Integers, rows_of_values
from seqcnn.model.networks.layers.packed import gather, pool


class Memory(nn.Module):
    """Each hop attends to a document's states, and adds what it reads to the query."""

    def __init__(self, size: int, hops: int) -> None:
        super().__init__()
        self.keys = nn.Linear(size, size, bias=False)
        self.hops = nn.ModuleList(nn.Linear(size, size) for _ in range(hops))

    def forward(self, query: Tensor, states: Tensor, offsets: Integers) -> Tensor:
        """[documents, size], [steps, size] -> [documents, size]"""
        keys, owners = self._keys(states), rows_of_values(offsets)
        for hop in self.hops:
            scores = (keys * gather(hop(query), owners)).sum(1, keepdim=True)
            weights = (scores - gather(pool(scores.detach(), offsets, "max"), owners)).exp()
            totals = pool(weights, offsets, "sum").clamp(min=1)  # Less only in an empty document.
            query = query + pool(weights * states, offsets, "sum") / totals
        return query

    def in_pieces(self, query: Tensor, pieces: Callable[[], Iterable[Tensor]]) -> Tensor:
        """The same for one document's [size] query, with its states made afresh for each hop."""
        for hop in self.hops:
            shares, reads = [], []
            for states in pieces():
                scores = self._keys(states) @ hop(query)
                shares.append(scores.logsumexp(0))
                reads.append(scores.softmax(0) @ states)
            query = query + torch.stack(shares).softmax(0) @ torch.stack(reads)
        return query

    def _keys(self, states: Tensor) -> Tensor:
        return self.keys(states) * states.shape[1] ** -0.5
