"""An attention memory, read in several hops (after Sukhbaatar et al., 2015)."""

from torch import Tensor, nn

from seqcnn.model.arrays import Integers, rows_of_values
from seqcnn.model.networks.layers import gather, pool


class Memory(nn.Module):
    """Each hop attends to a document's states, and adds what it reads to the query."""

    def __init__(self, size: int, hops: int) -> None:
        super().__init__()
        self.keys = nn.Linear(size, size, bias=False)
        self.hops = nn.ModuleList(nn.Linear(size, size) for _ in range(hops))

    def forward(self, query: Tensor, states: Tensor, offsets: Integers) -> Tensor:
        """[documents, size], [steps, size] -> [documents, size]"""
        keys, owners = self.keys(states) * states.shape[1] ** -0.5, rows_of_values(offsets)
        for hop in self.hops:
            scores = (keys * gather(hop(query), owners)).sum(1, keepdim=True)
            weights = (scores - gather(pool(scores.detach(), offsets, "max"), owners)).exp()
            totals = pool(weights, offsets, "sum").clamp(min=1)  # Less only in an empty document.
            query = query + pool(weights * states, offsets, "sum") / totals
        return query
