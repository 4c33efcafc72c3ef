"""Scores of a classifier's decisions. All arrays are [documents, classes]."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np
from scipy.stats import binomtest

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.predictions import Predictions

_CALIBRATION_BINS, _RESAMPLES = 10, 400


@dataclass(frozen=True)
class Decisions(Predictions):
    true: Flags
    unknown: Integers
    """[documents]: how many of its true labels the classifier has no class for."""

    def error(self, rows: Integers | slice = slice(None)) -> float:
        """1 - micro-F1, which for one class a document is the share of wrong ones."""
        hits, labels = self._by_document
        return float(1 - 2 * hits[rows].sum() / max(1, labels[rows].sum()))

    def macro_f1(self, rows: Integers | slice = slice(None)) -> float:
        """Over the classes that are true or given at least once."""
        given, true = self.given[rows], self.true[rows]
        labels = given.sum(0) + true.sum(0)
        return float(
            (2 * (given & true).sum(0) / labels.clip(1)).sum() / max(1, np.count_nonzero(labels))
        )

    def intervals(self) -> dict[str, tuple[float, float]]:
        """95% intervals: Wilson's for a share of wrong documents, and otherwise by bootstrap."""
        random = np.random.default_rng(0)
        samples = (random.integers(len(self), size=len(self)) for _ in range(_RESAMPLES))
        scores = np.array([(self.error(rows), self.macro_f1(rows)) for rows in samples])
        error, macro_f1 = map(tuple, np.quantile(scores, [0.025, 0.975], axis=0).T)
        if not self.multilabel:
            error = tuple(
                binomtest(int(self.wrong.sum()), len(self)).proportion_ci(method="wilson")
            )
        return {"error": error, "macro_f1": macro_f1}

    @cached_property
    def wrong(self) -> Flags:
        """[documents]"""
        return (self.given != self.true).any(1) | (self.unknown > 0)

    def calibration(self) -> tuple[Floats, Floats, Integers]:
        """In equal bins of probability: its mean, how often it came true, and the count.

        With several labels a text, it is over those that are given, since the rest are easy.
        """
        stated, right = self.probabilities[self.given], self.true[self.given]
        bins = (stated * _CALIBRATION_BINS).astype(int).clip(max=_CALIBRATION_BINS - 1)
        counts = np.bincount(bins)
        means = (
            np.bincount(bins, values)[counts > 0] / counts[counts > 0] for values in (stated, right)
        )
        return next(means), next(means), counts[counts > 0]

    def summary(self) -> dict[str, float]:
        stated, right, counts = self.calibration()
        return {
            "documents": len(self),
            "error": self.error(),
            "macro_f1": self.macro_f1(),
            "ece": float(np.abs(stated - right) @ counts / max(1, counts.sum())),
        }

    def confusions(self) -> Iterator[tuple[int, int]]:
        """(true class, given class), where -1 is no class.

        With several labels, a missed one pairs with a wrongly given one, while any is left.
        """
        for true, given in zip(self.true, self.given, strict=True):
            yield from ((k, k) for k in np.flatnonzero(true & given))
            yield from zip_longest(
                np.flatnonzero(true & ~given), np.flatnonzero(given & ~true), fillvalue=-1
            )

    @cached_property
    def _by_document(self) -> tuple[Integers, Integers]:
        return (self.given & self.true).sum(1), self.given.sum(1) + self.true.sum(1) + self.unknown
