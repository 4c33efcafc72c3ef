"""Choosing by cross-validation how much the head trusts each encoder, and its own weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqcnn.model.compute.arrays import Flags, Floats
from seqcnn.model.task import Task
from seqcnn.pipeline.fitting.blending import calibrated_losses
from seqcnn.pipeline.fitting.pretrained.head import USUAL, Restraint, fit_head

_STEPS, _MOST_STEPS = [("others", 0.5), ("c", 0.25), ("c", 4.0)], 2
"""Each multiplies a setting."""


@dataclass(frozen=True)
class Selection:
    task: Task
    targets: Flags
    folds: list[Flags]

    def rank(self, vectors: Sequence[Floats]) -> list[int]:
        """The encoders' numbers, with that of the best one alone first."""
        if len(vectors) < 2 or len(self.folds) < 2:
            return list(range(len(vectors)))
        return np.argsort([self._losses([own], USUAL).sum() for own in vectors]).tolist()

    def restraint(self, vectors: Sequence[Floats]) -> Restraint:
        """A step is taken if it lowers the loss by more than the standard error of that gain."""
        best = USUAL._replace(c=min(USUAL.c, len(self.task.classes)))  # Few classes overfit sooner.
        if len(self.folds) < 2:
            return best
        lowest = self._losses(vectors, best)
        for name, factor in _STEPS if len(vectors) > 1 else _STEPS[1:]:
            for _ in range(_MOST_STEPS):
                tried = best._replace(**{name: factor * getattr(best, name)})
                gains = lowest - self._losses(vectors, tried)
                if gains.mean() <= gains.std() / np.sqrt(len(gains)):
                    break
                best, lowest = tried, lowest - gains
        return best

    def _losses(self, vectors: Sequence[Floats], restraint: Restraint) -> Floats:
        """[documents], out of fold."""
        task, targets, scores = self.task, self.targets, np.zeros(self.targets.shape)
        for held in self.folds:
            known = [own[~held] for own in vectors]
            head = fit_head(known, targets[~held], task, restraint=restraint)
            scores[held] = head.score(np.hstack([own[held] for own in vectors]))
        return calibrated_losses(scores, targets, task.prior(targets), task)
