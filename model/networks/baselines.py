"""The networks that know nothing of sentences. Each ends in the same feed-forward layers."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seqcnn.model.compute.arrays import offsets_of, pad_rows
from seqcnn.model.compute.devices import mixed, upload
from seqcnn.model.networks.base import Network
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.networks.layers.convolution import PackedConvolution
from seqcnn.model.networks.layers.dropout import Dropout
from seqcnn.model.networks.layers.packed import PackedBatch, gather, pool
from seqcnn.model.networks.layers.recurrence import Recurrence
from seqcnn.model.settings import NetworkSettings

_TRANSFORMER_HEADS = 2


class Baseline(Network):
    def __init__(self, settings: NetworkSettings, channels: Sequence[Channel], classes: int):
        super().__init__(settings, channels)
        self.hidden = nn.Linear(self.build(), settings.hidden_units)
        self.hidden_dropout = Dropout(settings.pooled_dropout)
        self.output = nn.Linear(settings.hidden_units, classes)

    @abstractmethod
    def build(self) -> int:
        """Makes the layers that `read` needs, and returns the number of its features."""

    @abstractmethod
    def read(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        """[distinct, dim] -> [documents, features]"""

    def summarise(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        features = self.read(vectors, batch, precision)
        with mixed(precision, self.device):
            return self.hidden(features).float()

    def classify(self, summaries: Tensor) -> Tensor:
        return self.output(self.hidden_dropout(summaries.relu()))


class PooledVectors(Baseline):
    def build(self) -> int:
        self.mode = self.settings.kind.removesuffix("_vectors")
        return self.dim

    def read(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        return pool(vectors, batch.token_offsets, self.mode, batch.slots)


class ConcatenatedVectors(Baseline):
    def build(self) -> int:
        self.padded_tokens = self.settings.last_words
        return self.padded_tokens * self.dim

    def read(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        slots = pad_rows(*batch.last_words(self.padded_tokens), -1, self.padded_tokens)
        # Unscaled, one step on so many weights would move the hidden units far too much.
        return gather(vectors * self.padded_tokens**-0.5, slots).flatten(1)


class WordRNN(Baseline):
    def build(self) -> int:
        cell = nn.LSTM if self.settings.kind == "word_lstm" else nn.GRU
        self.padded_tokens = self.settings.last_words
        self.recurrence = Recurrence(cell, self.dim, self.settings)
        return self.recurrence.output_size

    def read(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        slots, offsets = batch.last_words(self.padded_tokens)
        return self.recurrence(gather(vectors, slots), offsets, precision)


class KimCNN(Baseline):
    """The sequential CNN's convolution, with each whole text as one sentence (Kim, 2014)."""

    def build(self) -> int:
        ngrams, maps = self.settings.ngrams, self.settings.feature_maps
        self.convolution = PackedConvolution(dim=self.dim, ngrams=ngrams, maps=maps)
        self.pooled_dropout = Dropout(self.settings.pooled_dropout)
        return len(ngrams) * maps

    def read(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        has_words = np.diff(batch.token_offsets).clip(max=1)
        whole = replace(
            batch,
            sentence_offsets=np.unique(batch.token_offsets),
            document_offsets=offsets_of(has_words),
        )
        pooled = self.pooled_dropout(self.convolution(vectors, whole, precision))
        return pool(pooled, whole.document_offsets, "sum")


class Transformer(Baseline):
    def build(self) -> int:
        size, self.padded_tokens = self.settings.transformer_size, self.settings.last_words
        self.projection = nn.Linear(self.dim, size)
        self.positions = nn.Parameter(torch.randn(self.padded_tokens, size) * 0.02)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                size, _TRANSFORMER_HEADS, 2 * size, dropout=0, batch_first=True, norm_first=True
            )
            for _ in range(self.settings.transformer_layers)
        )
        return size

    def read(self, vectors: Tensor, batch: PackedBatch, precision: torch.dtype) -> Tensor:
        slots, offsets = batch.last_words(self.padded_tokens)
        padded = pad_rows(slots, offsets, -1)
        hidden = padded < 0
        hidden[:, 0] = False  # Even an empty text needs something to attend to.
        states = gather(self.projection(vectors), padded) + self.positions[: padded.shape[1]]
        with mixed(precision, self.device):
            for layer in self.layers:
                states = layer(states, src_key_padding_mask=upload(hidden, self.device))
        mean = pool(states.flatten(0, 1).float(), offsets, "mean", np.flatnonzero(padded >= 0))
        return functional.layer_norm(mean, mean.shape[1:])
