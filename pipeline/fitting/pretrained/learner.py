"""A head on the frozen encoders, and then fine-tuning where held-out documents show a gain."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.log import log
from seqcnn.model.part import State
from seqcnn.model.pretrained.encoder import Encoder, load_encoders, save_encoders
from seqcnn.model.pretrained.head import Head
from seqcnn.model.pretrained.part import PretrainedPart
from seqcnn.model.text.batch import Examples
from seqcnn.model.training.trainer import Saving
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.corpus.holdout import folds_of
from seqcnn.pipeline.encoders.budget import Budget, affordable
from seqcnn.pipeline.encoders.encodings import Encodings
from seqcnn.pipeline.fitting.blending import calibrated_losses
from seqcnn.pipeline.fitting.learner import Learner
from seqcnn.pipeline.fitting.pretrained.fine_tuning import EPOCHS, FineTuner, plan_steps
from seqcnn.pipeline.fitting.pretrained.head import USUAL, Restraint, fit_head, guess_labels
from seqcnn.pipeline.fitting.pretrained.selection import Selection
from seqcnn.pipeline.fitting.validation import Fold

_WEIGHT_OF_A_NAME, _ROUNDS_OF_GUESSES, _FOLDS, _ENOUGH_TO_CHOOSE = 2.0, 2, 3, 2000


class PretrainedLearner(Learner):
    teaches = True
    _to_tune: Encoder | None = None
    """What the last fit fine-tunes, if the first has shown a gain."""

    @staticmethod
    def is_wanted(params: Params) -> bool:
        return params.blends_encoders

    def fit(self, fold: Fold) -> PretrainedPart:
        encoders, restraint = self._choice
        head = self._head(encoders, fold.train, restraint)
        frozen = PretrainedPart(encoders, head, self._encodings.embed)
        first, *others = encoders
        start = self._to_tune if fold.held is None else first
        seed = self.params.train.seed + (fold.held is None)
        steps = plan_steps(first, fold.train, self._budget.fine_tuning, seed)
        if not (start and steps) or fold.number:  # A fold holds out too few to show a gain.
            return frozen
        if fold.held is None:
            return replace(frozen, encoders=[self._tune(start, fold, steps, seed), *others])

        held = fold.held.only(affordable(frozen.operations(fold.held), self._budget.judging))
        before = self._loss(frozen, held)  # First, as fine-tuning uses up the open network.
        tuned = replace(frozen, encoders=[self._tune(start, fold, steps, seed), *others])
        after = self._loss(tuned, held)
        log.info(f"Dev loss with frozen encoders {before:.3f}, and fine-tuned {after:.3f}")
        if after >= before:
            return frozen
        # More epochs would learn a small corpus by heart, so the last fit then starts anew.
        had_all_epochs = sum(map(len, steps)) == EPOCHS * len(fold.train)
        self._to_tune = first if had_all_epochs else tuned.encoders[0]
        return tuned

    @cached_property
    def _encodings(self) -> Encodings:
        assert self.dataset.encodings
        return self.dataset.encodings

    @cached_property
    def _budget(self) -> Budget:
        return Budget(self.params.pretrained.minutes)

    @cached_property
    def _choice(self) -> tuple[list[Encoder], Restraint]:
        """The best first. Where the time was too short to encode all of train, it stands alone."""
        encoders, train = self._encodings.encoders, self._encoded(self.dataset.train)
        is_whole = len(train) == len(self.dataset.train)
        train = train.only(np.random.default_rng(0).permutation(len(train))[:_ENOUGH_TO_CHOOSE])
        targets = train.targets > 0.5
        folds = folds_of(targets, self.dataset.links[train.rows], _FOLDS)
        selection = Selection(self.dataset.task, targets, folds)
        vectors = [self._encodings.embed(encoder, train.texts) for encoder in encoders]
        order = selection.rank(vectors)[: None if is_whole else 1]
        restraint = selection.restraint([vectors[number] for number in order])
        log.info(f"The head has C = {restraint.c:g}, and scales others by {restraint.others:g}")
        return [encoders[number] for number in order], restraint

    def _head(self, encoders: list[Encoder], train: Examples, restraint: Restraint) -> Head:
        """Each class's name is an example too, and so is unlabelled text, as the head sees it."""

        def vectors(texts: list[str]) -> list[Floats]:
            return [self._encodings.embed(encoder, texts) for encoder in encoders]

        task, train = self.dataset.task, self._encoded(train)
        names = [re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name) for name in task.classes]
        texts, targets = train.texts + names, np.r_[train.targets, np.eye(len(names))]
        counts = np.repeat([1, _WEIGHT_OF_A_NAME], [len(train), len(names)])
        head = fit_head(vectors(texts), targets, task, counts, restraint)
        pool = self.dataset.unlabeled.only(self._encodings.rows["unlabeled"]).texts
        for _ in range(_ROUNDS_OF_GUESSES * (len(pool) > len(train))):
            guesses = guess_labels(head, np.hstack(vectors(pool)), task)
            together = np.r_[counts, np.full(len(pool), len(train) / len(pool))]
            wanted = np.r_[targets, guesses]
            head = fit_head(vectors(texts + pool), wanted, task, together, restraint)
        return head

    def _tune(self, encoder: Encoder, fold: Fold, steps: list[Integers], seed: int) -> Encoder:
        """Under a head of its own. One that it shared would leave it too little to learn."""
        if saved := self.checkpoints.load(name := fold.name_of(self.name)):
            return load_encoders(State(*saved))[0]
        log.info(f"Fine-tuning {encoder.name.partition('@')[0]} for {len(steps):,} steps")
        seconds = self.params.runtime.checkpoint_seconds
        saving = Saving(self.checkpoints, f"steps of {name}", seconds)
        head = self._head(self._choice[0][:1], fold.train, USUAL)
        with torch.random.fork_rng([]):
            tuner = FineTuner(encoder, self.dataset.task, self._encodings, saving)
            tuned = tuner.fit(head, fold.train, steps, seed)
        self.checkpoints.save(name, save_encoders([tuned]))
        return tuned

    def _encoded(self, train: Examples) -> Examples:
        return train.only(np.isin(train.rows, self._encodings.rows["train"]))

    def _loss(self, part: PretrainedPart, held: Examples) -> float:
        task = self.dataset.task
        prior = task.prior(self.dataset.train.targets)
        return float(calibrated_losses(part.score(held), held.targets > 0.5, prior, task).mean())
