"""What all networks share: word vectors in, a summary of each document, then logits."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.networks.layers.dropout import Dropout
from seqcnn.model.networks.layers.packed import PackedBatch
from seqcnn.model.settings import NetworkSettings
from seqcnn.model.text.documents import Documents, Limits

_SCORING_TOKENS = 2**16


class Network(nn.Module, ABC):
    output: nn.Linear
    padded_tokens = 0
    """How many tokens even the shortest document may cost."""

    def __init__(self, settings: NetworkSettings, channels: Sequence[Channel]) -> None:
        super().__init__()
        self.settings = settings
        self.vector_dropout = Dropout(settings.vector_dropout)
        self.channels = list(channels)
        self.vectors = nn.ModuleList(channels)
        self.dim = sum(channel.dim for channel in channels)

    @abstractmethod
    def summarise(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        """[distinct, dim] -> [documents, features]"""

    @abstractmethod
    def classify(self, summaries: Tensor) -> Tensor:
        """[documents, features] -> [documents, classes] logits"""

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def fix_weights(self) -> None:
        """A promise that they will not change again, and that the network stays on the CPU."""
        self.cpu().eval()

    def look_up(self, words: Integers) -> Tensor:
        """[words, dim]: their vectors, the channels side by side."""
        parts = [channel(words) for channel in self.channels]
        return torch.cat(parts, 1) if len(parts) > 1 else parts[0]

    def forward(
        self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype = torch.float32
    ) -> Tensor:
        """[distinct, dim] -> [documents, classes] logits"""
        return self.classify(self.summarise(self.vector_dropout(vectors), batch, precision))

    @torch.no_grad()
    def score(
        self,
        documents: Documents,
        rows: Integers,
        limits: Limits,
        precision: torch.dtype = torch.float32,
    ) -> Tensor:
        """[rows, classes] logits on the host, without dropout."""
        summaries = self._summaries(documents, rows, limits, precision)
        return torch.cat(list(map(self.classify, summaries))).cpu()

    @torch.no_grad()
    def embed(self, documents: Documents, rows: Integers, limits: Limits) -> Tensor:
        """[rows, features] on the host."""
        return torch.cat(list(self._summaries(documents, rows, limits, torch.float32))).cpu()

    def _summaries(
        self, documents: Documents, rows: Integers, limits: Limits, precision: torch.dtype
    ) -> Iterator[Tensor]:
        self.eval()
        for some in documents.batches(rows, limits, _SCORING_TOKENS, self.padded_tokens):
            yield self._summarise_documents(some, precision)

    def _summarise_documents(self, documents: Documents, precision: torch.dtype) -> Tensor:
        batch = PackedBatch.of(documents)
        return self.summarise(self.look_up(batch.words), batch, precision)
