"""Which documents a classifier's choices are made on: dev, or folds of train if dev is small."""

from dataclasses import dataclass, replace

import numpy as np

from seqcnn.model.trainer import Examples
from seqcnn.pipeline.holdout import folds_of
from seqcnn.pipeline.material import Material
from seqcnn.pipeline.params import Train

_FOLDS, _ENOUGH_HELD_OUT = 5, 300
"""Each fold trains every part again, so those beyond this many held-out documents are left out."""


@dataclass(frozen=True)
class Fold:
    train: Examples
    held: Examples
    suffix: str = ""
    """Of the names of its checkpoints."""


@dataclass(frozen=True)
class Plan:
    folds: list[Fold]
    last: Examples | None
    """What the parts learn from once the choices are made. With none, they stay as they are."""
    is_crossed: bool = False


def plan_validation(material: Material, settings: Train) -> Plan:
    train, dev, both = material.train, material.dev, None
    if settings.refit and dev.documents is train.documents:
        rows, targets = np.r_[train.rows, dev.rows], np.r_[train.targets, dev.targets]
        both = replace(train, rows=rows, targets=targets)
    pool = both or train
    masks = folds_of(pool.targets > 0.5, material.links[pool.rows], _FOLDS)
    if len(dev.rows) >= settings.min_dev or len(masks) < 2:
        return Plan([Fold(train, dev)], both)

    folds = list[Fold]()
    for number, held in enumerate(masks, 1):
        if sum(len(fold.held.rows) for fold in folds) < _ENOUGH_HELD_OUT:
            seen = replace(pool, rows=pool.rows[~held], targets=pool.targets[~held])
            unseen = Examples(pool.documents, pool.rows[held], pool.targets[held], dev.limits)
            folds.append(Fold(seen, unseen, f" of fold {number}"))
    return Plan(folds, pool, is_crossed=True)
