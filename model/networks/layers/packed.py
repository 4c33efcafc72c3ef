"""Packed rows, which are flat values with offsets that bound each row, and small layers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seqcnn.model.compute.arrays import Integers, last_of_rows
from seqcnn.model.compute.devices import upload
from seqcnn.model.text.documents import Documents

_MAX = 2
"""torch's number for that mode of an embedding bag."""


class Maxout(nn.Module):
    def __init__(self, features: int, units: int, pieces: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, units * pieces)
        self.pieces = pieces

    def forward(self, inputs: Tensor) -> Tensor:
        """[documents, features] -> [documents, units]"""
        return self.linear(inputs).unflatten(1, (-1, self.pieces)).amax(2)


def gather(values: Tensor, indices: Integers) -> Tensor:
    """[values, features] -> [*indices.shape, features]. The index -1 gives zeros."""
    if (indices < 0).any():
        values, indices = functional.pad(values, (0, 0, 0, 1)), indices % (len(values) + 1)
    rows = values.index_select(0, upload(indices.ravel(), values.device))
    return rows.unflatten(0, indices.shape)


def pool(values: Tensor, offsets: Integers, mode: str, indices: Integers | None = None) -> Tensor:
    """[values, features] -> [rows, features], by "sum", "mean" or "max". An empty row gives zeros.

    With `indices`, the rows are packed from `values[indices]`.
    """
    members = np.arange(len(values)) if indices is None else indices
    members_there, starts = (upload(a.astype(int), values.device) for a in (members, offsets[:-1]))
    if mode == "max" and values.requires_grad and values.is_cpu and len(values):
        # torch's own backward pass takes one feature at a time there.
        best = torch.embedding_bag(values, members_there, starts, mode=_MAX)[3]
        return values.gather(0, best) * torch.from_numpy(np.diff(offsets) > 0)[:, None]
    return functional.embedding_bag(members_there, values, starts, mode=mode)


@dataclass(frozen=True)
class PackedBatch:
    """Documents that name each distinct word once, so that it is looked up and projected once."""

    words: Integers
    """[distinct], in rising order."""
    slots: Integers
    """[tokens], into `words`."""
    sentence_offsets: Integers
    document_offsets: Integers

    @classmethod
    def of(cls, documents: Documents) -> Self:
        words, slots = np.unique(documents.ids, return_inverse=True)
        return cls(words, slots, documents.sentence_offsets, documents.document_offsets)

    @property
    def token_offsets(self) -> Integers:
        """[documents + 1], into `slots`."""
        return self.sentence_offsets[self.document_offsets]

    def last_words(self, count: int) -> tuple[Integers, Integers]:
        """The slots of each document's last `count` words, and their offsets."""
        return last_of_rows(self.slots, self.token_offsets, count)
