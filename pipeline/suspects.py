"""Likely wrong labels: those that a linear model doubts when it has not seen their documents."""

from dataclasses import dataclass

import numpy as np
import torch

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.blend import LINEAR
from seqcnn.model.documents import NO_LIMITS, Documents
from seqcnn.model.objectives import AnyLabels, objective_for
from seqcnn.model.parts import Parts
from seqcnn.pipeline.blending import fit_blend
from seqcnn.pipeline.classic.linear import fit_linear
from seqcnn.pipeline.console import progress
from seqcnn.pipeline.params import Linear

_FOLDS, _ENOUGH_TO_CALIBRATE = 3, 20_000


@dataclass(frozen=True)
class Suspects:
    rows: Integers
    """[suspects], the most doubtful first."""
    suggested: Flags
    """[suspects, classes]"""
    probability: Floats
    """[suspects]: that the labels are right as they stand."""


def find_suspects(documents: Documents, targets: Flags, settings: Linear) -> Suspects:
    folds = np.random.default_rng(0).permutation(len(targets)) % _FOLDS
    scores = torch.zeros(targets.shape)
    for fold in progress(np.unique(folds), "Checking labels"):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        parts = Parts(None, fit_linear(documents, seen, targets[seen], settings))
        scores[unseen] = parts.score(documents, unseen, NO_LIMITS)[LINEAR]

    objective = objective_for(targets)
    some = slice(None, None, 1 + len(targets) // _ENOUGH_TO_CALIBRATE)
    prior = objective.prior(targets)
    blend = fit_blend({LINEAR: scores[some]}, torch.from_numpy(targets[some]), prior, objective)
    logits = blend.logits({LINEAR: scores})
    probabilities = objective.probabilities(logits).numpy()
    suggested = objective.decide(logits).numpy()
    absent = 1 - probabilities if isinstance(objective, AnyLabels) else 1
    right = np.where(targets, probabilities, absent).min(1)
    rows = np.argsort(right, kind="stable")
    rows = rows[(suggested != targets).any(1)[rows]]
    return Suspects(rows, suggested[rows], right[rows])
