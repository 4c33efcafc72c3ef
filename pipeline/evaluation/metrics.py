"""Scores of a classifier's predictions. All arrays are [documents, classes]."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.stats import binomtest

from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.routing import Answers
from seqcnn.model.task import error_of, f1, tally
from seqcnn.pipeline.corpus.classes import label_matrix

_CALIBRATION_BINS, _RESAMPLES = 10, 400


@dataclass(frozen=True)
class Evaluation(Answers):
    actual: Flags
    unknown_labels: Integers
    """[documents]: how many of its actual labels the classifier has no class for."""

    @classmethod
    def of(cls, found: Answers, labels: pl.Series) -> Self:
        actual = label_matrix(labels, found.task.classes).toarray()
        unknown_labels = labels.list.len().to_numpy() - actual.sum(1)
        return cls(found.task, **found.arrays(), actual=actual, unknown_labels=unknown_labels)

    @cached_property
    def tallies(self) -> Integers:
        tallies = tally(self.predicted, self.actual)
        tallies[1] += self.unknown_labels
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

    def error_interval(self) -> dict[str, float]:
        return dict(zip(("low", "high"), self.intervals["error"], strict=True))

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

    def routing(self) -> dict[str, Any]:
        """The share that needs no review, and the share of those that are right in every label."""
        answered = ~self.needs_review
        count, right = int(answered.sum()), int((answered & ~self.wrong).sum())
        shares = {"answered": count / len(self), "precision": right / count if count else None}
        return shares | {"answers": count, "right": right}

    def class_scores(self) -> Iterator[dict[str, Any]]:
        """The commonest first. Routing's counts are of the texts that are given the class."""
        answers = self.predicted & ~self.needs_review[:, None]
        flags = (
            self.predicted,
            self.actual,
            self.predicted & self.actual,
            answers,
            answers & self.actual,
        )
        rows = zip(self.task.classes, *(own.sum(0).tolist() for own in flags), strict=True)
        for name, predicted, actual, hits, answered, right in sorted(rows, key=lambda row: -row[2]):
            yield {
                "name": name,
                "documents": actual,
                "precision": hits / predicted if predicted else None,
                "recall": hits / actual if actual else None,
                "f1": 2 * hits / (predicted + actual) if predicted + actual else None,
                **{"predicted": predicted, "answers": answered, "right": right},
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


def describe_routing(routing: dict[str, Any]) -> str:
    if not routing["answered"]:
        return "Every text needs review."
    share = f"It answers {routing['answered']:.1%} by itself"
    if "right" not in routing:
        return f"{share}."
    counts = f"{routing['right']:,} of {routing['answers']:,}"
    return f"{share}, and {routing['precision']:.1%} of those are right ({counts})."
