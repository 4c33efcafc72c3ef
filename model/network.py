"""The sequential CNN: convolutions within each sentence, then a GRU across the sentences."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from seqcnn.model.arrays import Integers
from seqcnn.model.channels import Channel
from seqcnn.model.convolution import PackedConvolution
from seqcnn.model.documents import Batch, Documents, Limits
from seqcnn.model.recurrence import SentenceGRU, pool_sentences
from seqcnn.model.settings import NetworkSettings

_SCORING_TOKENS = 2**16


class SequentialCNN(nn.Module):
    def __init__(self, settings: NetworkSettings, channels: Sequence[Channel], classes: int):
        super().__init__()
        self.settings = settings
        self.vector_dropout = Dropout(settings.vector_dropout)
        self.channels = list(channels)
        self.vectors = nn.ModuleList(channels)
        self.convolution = PackedConvolution(
            dim=sum(channel.dim for channel in channels),
            ngrams=settings.ngrams,
            maps=settings.feature_maps,
        )
        self.pooled_dropout = Dropout(settings.pooled_dropout)
        features = len(settings.ngrams) * settings.feature_maps
        self.recurrence = SentenceGRU(
            features=features,
            size=settings.gru_size,
            bidirectional=settings.bidirectional,
            mean_state=settings.mean_state,
        )
        self.gru_dropout = Dropout(settings.gru_dropout)
        summary = self.recurrence.output_size + features * settings.document_max
        self.maxout = Maxout(summary, settings.maxout_units, settings.maxout_pieces)
        self.maxout_dropout = Dropout(settings.maxout_dropout)
        self.output = nn.Linear(settings.maxout_units, classes)

    def look_up(self, batch: Batch) -> Tensor:
        """[distinct, dim]: the vectors of the batch's words, the channels side by side."""
        return torch.cat([channel(batch.words) for channel in self.channels], 1)

    def forward(
        self, vectors: Tensor, batch: Batch, precision: torch.dtype = torch.float32
    ) -> Tensor:
        """[distinct, dim] -> [documents, classes] logits"""
        sentences = self.convolution(self.vector_dropout(vectors), batch, precision)
        return self.classify(sentences, batch.document_offsets, precision)

    def classify(
        self, sentences: Tensor, offsets: Integers, precision: torch.dtype = torch.float32
    ) -> Tensor:
        """[sentences, features] -> [documents, classes] logits"""
        documents = self.recurrence(self.pooled_dropout(sentences), offsets, precision)
        if self.settings.document_max:
            documents = torch.cat([documents, pool_sentences(sentences, offsets, "max")], 1)
        return self.output(self.maxout_dropout(self.maxout(self.gru_dropout(documents))))

    @torch.no_grad()
    def score(
        self,
        documents: Documents,
        rows: Integers,
        limits: Limits,
        precision: torch.dtype = torch.float32,
    ) -> Tensor:
        """[rows, classes] logits on the host, without dropout."""
        self.eval()
        batches = map(Batch.of, documents.batches(rows, limits, _SCORING_TOKENS))
        return torch.cat([self(self.look_up(batch), batch, precision) for batch in batches]).cpu()


class Maxout(nn.Module):
    def __init__(self, features: int, units: int, pieces: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, units * pieces)
        self.pieces = pieces

    def forward(self, inputs: Tensor) -> Tensor:
        """[documents, features] -> [documents, units]"""
        return self.linear(inputs).unflatten(1, (-1, self.pieces)).amax(2)


class Dropout(nn.Dropout):
    """Twice as fast on a CPU as torch's own."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        return input * torch.rand_like(input).ge_(self.p).div_(1 - self.p)
