"""The sequential CNN: convolutions within each sentence, then a GRU across the sentences."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from seqcnn.model.arrays import Integers
from seqcnn.model.documents import Batch
from seqcnn.model.networks.base import Network
from seqcnn.model.networks.channels import Channel
from seqcnn.model.networks.convolution import PackedConvolution
from seqcnn.model.networks.layers import Dropout, Maxout, pool
from seqcnn.model.networks.recurrence import Recurrence
from seqcnn.model.settings import NetworkSettings


class SequentialCNN(Network):
    scoring_tokens = 2**18  # The larger the batch, the more often each projection is used.

    def __init__(self, settings: NetworkSettings, channels: Sequence[Channel], classes: int):
        super().__init__(settings, channels)
        self.convolution = PackedConvolution(
            dim=self.dim, ngrams=settings.ngrams, maps=settings.feature_maps
        )
        self.pooled_dropout = Dropout(settings.pooled_dropout)
        features = len(settings.ngrams) * settings.feature_maps
        self.recurrence = Recurrence(nn.GRU, features, settings)
        self.gru_dropout = Dropout(settings.gru_dropout)
        summary = self.recurrence.output_size + features * settings.document_max
        self.maxout = Maxout(summary, settings.maxout_units, settings.maxout_pieces)
        self.maxout_dropout = Dropout(settings.maxout_dropout)
        self.output = nn.Linear(settings.maxout_units, classes)

    def summarise(self, vectors: Tensor, batch: Batch, precision: torch.dtype) -> Tensor:
        sentences = self.convolution(vectors, batch, precision)
        return self.read_sentences(sentences, batch.document_offsets, precision)

    def read_sentences(
        self, sentences: Tensor, offsets: Integers, precision: torch.dtype
    ) -> Tensor:
        """[sentences, features] -> [documents, features]"""
        documents = self.recurrence(self.pooled_dropout(sentences), offsets, precision)
        if self.settings.document_max:
            return torch.cat([documents, pool(sentences, offsets, "max")], 1)
        return documents

    def classify(self, summaries: Tensor) -> Tensor:
        return self.output(self.maxout_dropout(self.maxout(self.gru_dropout(summaries))))
