"""Which documents a classifier's choices are made on: dev, or folds of train if dev is small."""

from dataclasses import dataclass, replace

import numpy as np

from seqcnn.model.log import log
from seqcnn.model.text.batch import Examples
from seqcnn.pipeline.config.params import Train
from seqcnn.pipeline.corpus.holdout import folds_of
from seqcnn.pipeline.fitting.dataset import Dataset

_FOLDS, _ENOUGH_HELD_OUT = 5, 300
"""Each fold trains every part again, so those beyond this many held-out documents are left out."""


@dataclass(frozen=True)
class Fold:
    train: Examples
    held: Examples | None
    """On which choices may be made. The last fit has none, and keeps to those of the others."""
    number: int = 0
    round: int = 0
    """Of self-training."""

    def name_of(self, part: str) -> str:
        if self.held is None:
            return f"last {part}"
        counts = {"fold": self.number, "round": self.round}
        return " of ".join([part, *(f"{what} {n}" for what, n in counts.items() if n)])


@dataclass(frozen=True)
class Plan:
    folds: list[Fold]
    last: Examples | None
    """What the parts learn from once the choices are made. With none, they stay as they are."""
    is_crossed: bool = False


def plan_validation(dataset: Dataset, settings: Train) -> Plan:
    train, dev = dataset.train, dataset.dev
    both = train + dev if settings.refit and dev.documents is train.documents else None
    pool = both or train
    masks = folds_of(pool.targets > 0.5, dataset.links[pool.rows], _FOLDS)
    if len(dev) >= settings.min_dev or len(masks) < 2:
        return Plan([Fold(train, dev)], both)
    log.info(f"Dev has only {len(dev):,} documents, so cross-validation chooses")
    enough = 1 + np.searchsorted(np.sum(masks, 1).cumsum(), _ENOUGH_HELD_OUT)
    folds = [
        Fold(pool.only(~held), replace(pool.only(held), limits=dev.limits), number)
        for number, held in enumerate(masks[:enough], 1)
    ]
    return Plan(folds, pool, is_crossed=True)
