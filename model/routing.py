"""Which answers stand by themselves, and which go to a person. This module needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from seqcnn.model.blend import Predictions
from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.part import State
from seqcnn.model.text.batch import Batch
from seqcnn.model.text.documents import Documents

_BITS_FOR_A_TEXT = 16
"""So 1 in 16 of all other texts seems seen too, and a hit proves nothing."""


@dataclass(frozen=True)
class Answers(Predictions):
    empty: Flags
    """[texts]: it has no words."""
    unknown_words: Floats
    """[texts]: the share of its words that training did not have."""
    needs_review: Flags

    @classmethod
    def concatenate(cls, blocks: Sequence[Self]) -> Self:
        columns = zip(*(own.arrays().values() for own in blocks), strict=True)
        return cls(blocks[0].task, *map(np.concatenate, columns))


@dataclass(frozen=True)
class Rule:
    precision: float | None = None
    """The share of its answers that were to be right. A classifier of format 1 has none."""
    least_confidence: float | None = None
    """With none, it answers nothing by itself."""
    most_unknown_words: float = 1.0

    def answers(self, confidence: Floats, unknown_words: Floats) -> Flags:
        """A text with no words has NaN for its share, which fails."""
        least = np.inf if self.least_confidence is None else self.least_confidence
        return (confidence >= least) & (unknown_words <= self.most_unknown_words)


@dataclass(frozen=True)
class Router:
    rule: Rule = field(default_factory=Rule)
    known: Flags = field(default_factory=lambda: np.zeros(1, bool))
    """[word ids]: two training documents have the word."""
    seen: Flags = field(default_factory=lambda: np.zeros(1, bool))
    """A bit is set for the word ids of each training document."""

    @classmethod
    def of(cls, rule: Rule, known: Flags, hashes: Integers) -> Self:
        seen = np.zeros(_BITS_FOR_A_TEXT * len(hashes), bool)
        seen[_bits(hashes, len(seen))] = True
        return cls(rule, known, seen)

    def route(self, found: Predictions, unknown_words: Floats) -> Answers:
        answered = self.rule.answers(found.confidence, unknown_words)
        own = found.task, found.probabilities, found.predicted
        return Answers(*own, np.isnan(unknown_words), np.nan_to_num(unknown_words), ~answered)

    def unknown_words(self, batch: Batch) -> Floats:
        """[documents]: their share, or NaN for a text with no words."""
        return unknown_share(batch, self.known)

    def may_have_seen(self, batch: Batch) -> Flags:
        """True for each text that it was trained on, and for a few others."""
        return self.seen[_bits(batch.in_blocks(Documents.hashes), len(self.seen))]

    def save(self) -> State:
        return State(vars(self.rule), {"known": self.known, "seen": self.seen})

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(Rule(**state.settings), **state.arrays)


def unknown_share(batch: Batch, known: Flags) -> Floats:
    def counts(documents: Documents) -> Integers:
        is_unknown = ~known.take(documents.ids, mode="clip")
        return np.diff(np.cumulative_sum(is_unknown, include_initial=True)[documents.token_offsets])

    return batch.in_blocks(counts) / np.where(batch.has_words, batch.lengths, np.nan)


def _bits(hashes: Integers, count: int) -> Integers:
    return (hashes >> 32) % count
