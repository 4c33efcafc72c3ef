"""Some documents of a corpus, as word ids and as raw text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seqcnn.model.compute.arrays import Flags, Integers, Targets
from seqcnn.model.text.documents import NO_LIMITS, Documents, Limits


@dataclass(frozen=True)
class Batch:
    documents: Documents
    rows: Integers
    """Which of `documents`."""
    read_texts: Callable[[Integers], list[str]]
    """From rows to their texts. Nothing is read unless a part asks."""

    @classmethod
    def of(cls, documents: Documents, texts: Sequence[str]) -> Batch:
        return Batch(documents, np.arange(len(documents)), lambda rows: [texts[n] for n in rows])

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def texts(self) -> list[str]:
        return self.read_texts(self.rows)

    @property
    def lengths(self) -> Integers:
        """[documents], in tokens."""
        offsets = self.documents.token_offsets
        return offsets[self.rows + 1] - offsets[self.rows]

    @property
    def has_words(self) -> Flags:
        return self.lengths > 0

    def only(self, chosen: Flags | Integers) -> Self:
        return replace(self, rows=self.rows[chosen])

    def sample(self, tokens: int) -> Self:
        """Random documents that have about this many tokens together."""
        order = np.random.default_rng(0).permutation(len(self))
        so_far = self.lengths[order].cumsum()
        return self.only(np.sort(order[: 1 + np.searchsorted(so_far, tokens)]))

    def gather(self, limits: Limits = NO_LIMITS) -> Documents:
        """A copy of just these documents."""
        return self.documents.take(self.rows, limits)

    def in_blocks(self, score: Callable[[Documents], NDArray[Any]]) -> NDArray[Any]:
        """`score` of all the documents, with only about a million words in memory at a time."""
        return np.concatenate(list(map(score, self.documents.batches(self.rows, NO_LIMITS, 2**20))))


@dataclass(frozen=True)
class Passage(Batch):
    """One document."""

    places: Integers
    """[tokens, 2]: where each starts and ends in the text."""


@dataclass(frozen=True)
class Examples(Batch):
    targets: Targets
    """[rows, classes]. A target may lie between 0 and 1."""
    limits: Limits = NO_LIMITS
    """How much of each document a network reads."""

    def only(self, chosen: Flags | Integers) -> Self:
        return replace(self, rows=self.rows[chosen], targets=self.targets[chosen])

    def __add__(self, other: Examples) -> Examples:
        targets = np.r_[self.targets, other.targets]
        if other.documents is self.documents:
            return replace(self, rows=np.r_[self.rows, other.rows], targets=targets)

        def read_texts(rows: Integers) -> list[str]:
            return np.array(self.texts + other.texts, object)[rows].tolist()

        documents = Documents.concatenate([self.gather(), other.gather()])
        return Examples(documents, np.arange(len(documents)), read_texts, targets, self.limits)
