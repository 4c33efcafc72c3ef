"""The sequential CNN: convolutions within each sentence, then a GRU across the sentences."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.networks.base import Network
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.networks.layers.convolution import PackedConvolution
from seqcnn.model.networks.layers.dropout import Dropout
from seqcnn.model.networks.layers.packed import Maxout, PackedBatch, pool
from seqcnn.model.networks.layers.pieces import read_in_pieces
from seqcnn.model.networks.layers.projections import KeptProjections
from seqcnn.model.networks.layers.recurrence import Recurrence
from seqcnn.model.settings import NetworkSettings
from seqcnn.model.text.documents import Documents

_TOKENS_WORTH_KEEPING = 2**13
"""A smaller batch keeps no projections, so that a server of single texts does not grow."""
_SENTENCES_AT_ONCE = 2**13
"""A document with more is scored in pieces, since a sentence takes about 10 kB."""


class SequentialCNN(Network):
    _kept: KeptProjections | None = None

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

    def summarise(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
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

    def fix_weights(self) -> None:
        super().fix_weights()
        has_vector = np.any([channel.rows for channel in self.channels], axis=0)
        self._kept = KeptProjections(has_vector, self.convolution.filters.shape[:2].numel())

    def _summarise_documents(self, documents: Documents, precision: torch.dtype) -> Tensor:
        count = len(documents.sentence_offsets) - 1
        if len(documents) > 1 or count <= _SENTENCES_AT_ONCE or self.device.type != "cpu":
            sentences = self._pool_sentences(documents, precision)
            return self.read_sentences(sentences, documents.document_offsets, precision)

        best = torch.zeros_like(self.convolution.bias)

        def piece(number: int) -> Tensor:
            part = documents.part(number * _SENTENCES_AT_ONCE, (number + 1) * _SENTENCES_AT_ONCE)
            sentences = self._pool_sentences(part, precision)
            best.clamp_(min=sentences.amax(0))
            return sentences

        summary = read_in_pieces(self.recurrence, piece, -(-count // _SENTENCES_AT_ONCE), precision)
        return (torch.cat([summary, best]) if self.settings.document_max else summary)[None]

    def _pool_sentences(self, documents: Documents, precision: torch.dtype) -> Tensor:
        """[sentences, features]"""
        layer = self.convolution
        if not self._kept or len(documents.ids) < _TOKENS_WORTH_KEEPING:
            batch = PackedBatch.of(documents)
            return layer(self.look_up(batch.words), batch, precision)
        table, slots = self._kept(documents.ids, lambda words: layer.project(self.look_up(words)))
        return layer.pool(table, slots, documents.sentence_offsets)
