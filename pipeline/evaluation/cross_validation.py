"""A quick stand-in for the classifier, whose scores for unseen documents show two things.

They point to wrong labels, and with fewer documents to learn from they give a learning curve.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.log import progress
from seqcnn.model.task import Task, error_of, tally
from seqcnn.model.text.batch import Examples
from seqcnn.pipeline.config.params import Linear
from seqcnn.pipeline.corpus.holdout import folds_of
from seqcnn.pipeline.evaluation.suspects import USUAL_SCALE
from seqcnn.pipeline.fitting.linear import fit_linear
from seqcnn.pipeline.fitting.pretrained.head import fit_head

_FOLDS, _ENOUGH_FOR_A_CURVE = 3, 1000


@dataclass(frozen=True)
class CrossValidation:
    examples: Examples
    task: Task
    links: Integers
    """Documents with the same link, such as copies, never vouch for each other."""
    settings: Linear
    vectors: Sequence[Floats]
    """The [documents, features] of each encoder, if there are any."""

    @cached_property
    def targets(self) -> Flags:
        return self.examples.targets > 0.5

    @cached_property
    def scores(self) -> Floats:
        """[documents, classes], each from a fit without its fold."""
        scores = np.zeros(self.targets.shape, np.float32)
        for held in progress(self._folds, "Checking labels"):
            scores[held] = self._score(np.flatnonzero(~held), held)
        return scores

    def learning_curve(self) -> Iterator[dict[str, float]]:
        """The error with a quarter, a half and all of each fold's training documents."""
        enough = np.searchsorted(np.sum(self._folds, 1).cumsum(), _ENOUGH_FOR_A_CURVE)
        folds = self._folds[: enough + 1]
        judged = np.any(folds, 0)
        for parts in (4, 2, 1):
            scores, sizes = self.scores.copy(), []
            for held in folds:
                rows = np.flatnonzero(~held)
                rows = rows[folds_of(self.targets[rows], self.links[rows], parts)[0]]
                sizes.append(len(rows))
                if parts > 1:
                    scores[held] = self._score(rows, held)
            tallies = tally(self.task.decide(scores[judged]), self.targets[judged])
            yield {"labels": round(np.mean(sizes)), "error": error_of(tallies)}

    @cached_property
    def _folds(self) -> list[Flags]:
        return folds_of(self.targets, self.links, _FOLDS)

    def _score(self, rows: Integers, held: Flags) -> Floats:
        linear = fit_linear(self.examples.only(rows), self.task, self.settings)
        scores = linear.score(self.examples.only(held))
        if not self.vectors:
            return scores
        head = fit_head([own[rows] for own in self.vectors], self.targets[rows], self.task)
        return scores / 2 + head.score(np.hstack(self.vectors)[held]) / USUAL_SCALE
