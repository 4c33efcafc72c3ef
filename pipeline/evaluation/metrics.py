"""Scores of a classifier's predictions. All arrays are [documents, classes]."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.stats import binomtest

from seqcnn.model.blend import Predictions
from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.task import error_of, f1, tally

_CALIBRATION_BINS, _RESAMPLES = 10, 400


@dataclass(frozen=True)
class Evaluation(Predictions):
    actual: Flags
    unknown: Integers
    """[documents]: how many of its actual labels the classifier has no class for."""

    def only(self, rows: Flags | Integers) -> Evaluation:
        arrays: Any = self.probabilities, self.predicted, self.actual, self.unknown
        return Evaluation(self.task, *(array[rows] for array in arrays))

    @cached_property
    def tallies(self) -> Integers:
        tallies = tally(self.predicted, self.actual)
        tallies[1] += self.unknown
        return tallies

    @cached_property
    def wrong(self) -> Flags:
        """[documents]"""
        return self.tallies[0] != self.tallies[1]

    def error(self) -> float:
        return error_of(self.tallies)

    def macro_f1(self, repeats: Integers | None = None) -> float:
        """Over the classes that occur or are predicted, with each document `repeats` times."""
        weights = np.ones(len(self), int) if repeats is None else repeats
        totals = np.stack([counts @ weights for counts in self._by_class])
        return float(f1(totals).sum() / max(1, np.count_nonzero(totals[1])))

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """95% intervals: Wilson's for a share of wrong documents, and otherwise by bootstrap."""
        random, size = np.random.default_rng(0), len(self)
        samples = (
            np.bincount(random.integers(size, size=size), None, size) for _ in range(_RESAMPLES)
        )
        scores = [(1 - f1(self.tallies @ repeats), self.macro_f1(repeats)) for repeats in samples]
        # A resample loses small classes, which shifts macro-F1. So only the spread is taken.
        low, middle, high = np.quantile(scores, [0.025, 0.5, 0.975], axis=0)
        bounds = np.array([low, high]) - middle + (self.error(), self.macro_f1())
        error, macro_f1 = map(tuple, bounds.clip(0, 1).T)
        if not self.task.multilabel:
            error = tuple(binomtest(int(self.wrong.sum()), size).proportion_ci(method="wilson"))
        return {"error": error, "macro_f1": macro_f1}

    def calibration(self) -> tuple[Floats, Floats, Integers]:
        """In equal bins of probability: its mean, how often it came true, and the count.

        With several labels a text, it is over those that are predicted, since the rest are easy.
        """
        stated, right = self.probabilities[self.predicted], self.actual[self.predicted]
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

    def confusions(self) -> pl.DataFrame:
        """A row for each `actual` and `predicted` class of each document, where -1 is no class.

        With several labels, a missed one pairs with a wrongly predicted one, while any is left.
        """
        hits, key = self.actual & self.predicted, ["row", "hit", "place"]

        def labels(name: str) -> pl.DataFrame:
            rows, classes = np.nonzero(getattr(self, name))
            found = pl.DataFrame({"row": rows, name: classes, "hit": hits[rows, classes]})
            return found.with_columns(place=pl.int_range(pl.len()).over("row", "hit"))

        pairs = labels("actual").join(labels("predicted"), key, "full", coalesce=True)
        return pairs.sort(key).select("actual", "predicted").fill_null(-1)

    @cached_property
    def _by_class(self) -> tuple[csr_array, csr_array]:
        """The two halves of the tallies, as [classes, documents]."""
        predicted, actual = (csr_array(own.T).astype(int) for own in (self.predicted, self.actual))
        return 2 * predicted * actual, predicted + actual
