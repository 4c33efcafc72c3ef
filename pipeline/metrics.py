"""Scores of a classifier's decisions. All arrays are [documents, classes]."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import binomtest

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.predictions import Predictions

_CALIBRATION_BINS, _RESAMPLES = 10, 400


@dataclass(frozen=True)
class Decisions(Predictions):
    true: Flags
    unknown: Integers
    """[documents]: how many of its true labels the classifier has no class for."""

    def only(self, rows: Flags) -> Decisions:
        return Decisions(
            self.probabilities[rows],
            self.given[rows],
            self.multilabel,
            self.true[rows],
            self.unknown[rows],
        )

    def error(self) -> float:
        """1 - micro-F1, which for one class a document is the share of wrong ones."""
        return self._scores(np.ones(len(self), int))[0]

    def macro_f1(self) -> float:
        """Over the classes that are true or given at least once."""
        return self._scores(np.ones(len(self), int))[1]

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """95% intervals: Wilson's for a share of wrong documents, and otherwise by bootstrap."""
        random, size = np.random.default_rng(0), len(self)
        samples = (random.integers(size, size=size) for _ in range(_RESAMPLES))
        scores = [self._scores(np.bincount(rows, minlength=size)) for rows in samples]
        # A resample loses small classes, which shifts macro-F1. So only the spread is taken.
        low, middle, high = np.quantile(scores, [0.025, 0.5, 0.975], axis=0)
        bounds = np.array([low, high]) - middle + self._scores(np.ones(size, int))
        error, macro_f1 = map(tuple, bounds.clip(0, 1).T)
        if not self.multilabel:
            error = tuple(
                binomtest(int(self.wrong.sum()), len(self)).proportion_ci(method="wilson")
            )
        return {"error": error, "macro_f1": macro_f1}

    def tallies(self) -> Integers:
        """[2, documents]: the two sums that micro-F1 is the ratio of."""
        hits, labels = (counts.sum(0) for counts in self._hits_and_labels)
        return np.stack([2 * hits, labels + self.unknown])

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
            "ece": float(np.abs(stated - right) @ counts / counts.sum().clip(1)),
        }

    def confusions(self) -> Iterator[tuple[Any, Any]]:
        """(true class, given class), where -1 is no class.

        With several labels, a missed one pairs with a wrongly given one, while any is left.
        """
        for true, given in zip(self.true, self.given, strict=True):
            yield from ((k, k) for k in np.flatnonzero(true & given))
            yield from zip_longest(
                np.flatnonzero(true & ~given), np.flatnonzero(given & ~true), fillvalue=-1
            )

    def _scores(self, repeats: Integers) -> tuple[float, float]:
        """Error and macro-F1, with each document counted `repeats` times."""
        hits, labels = (counts @ repeats for counts in self._hits_and_labels)
        error = 1 - 2 * hits.sum() / max(1, labels.sum() + self.unknown @ repeats)
        return float(error), float((2 * hits / labels.clip(1)).sum() / max(1, (labels > 0).sum()))

    @cached_property
    def _hits_and_labels(self) -> tuple[csr_array, csr_array]:
        """Both [classes, documents]. The labels count the true ones and the given ones."""
        given, true = (csr_array(flags.T).astype(int) for flags in (self.given, self.true))
        return given * true, given + true
