"""A head on the frozen encoders, and then fine-tuning where held-out documents show a gain."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from seqcnn.model.compute.arrays import Flags, Floats, Integers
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
from seqcnn.pipeline.fitting.blending import calibrated_loss
from seqcnn.pipeline.fitting.learner import Learner
from seqcnn.pipeline.fitting.pretrained.fine_tuning import EPOCHS, FineTuner, plan_steps
from seqcnn.pipeline.fitting.pretrained.head import fit_head, guess_labels
from seqcnn.pipeline.fitting.validation import Fold

_WEIGHT_OF_A_NAME, _ROUNDS_OF_GUESSES, _FOLDS, _ENOUGH_TO_RANK = 2.0, 2, 3, 2000


class PretrainedLearner(Learner):
    teaches = True
    _to_tune: Encoder | None = None
    """What the last fit fine-tunes, if the first has shown a gain."""

    @staticmethod
    def is_wanted(params: Params) -> bool:
        return params.blends_encoders

    def fit(self, fold: Fold) -> PretrainedPart:
        first, *others = self._encoders
        head, embed = self._head(self._encoders, fold.train), self._encodings.embed
        frozen = PretrainedPart(self._encoders, head, embed)
        start = self._to_tune if fold.held is None else first
        seed = self.params.train.seed + (fold.held is None)
        steps = plan_steps(first, fold.train, self._budget.fine_tuning, seed)
        if not (start and steps) or fold.number:  # A fold holds out too few to show a gain.
            return frozen
        tuned = replace(frozen, encoders=[self._tune(start, fold, steps, seed), *others])
        if fold.held is None:
            return tuned

        held = fold.held.only(affordable(frozen.operations(fold.held), self._budget.judging))
        before, after = (self._loss(own.score(held), held.targets > 0.5) for own in (frozen, tuned))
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
    def _encoders(self) -> list[Encoder]:
        """The best first. Where the time was too short to encode all of train, it stands alone."""
        encoders, train = self._encodings.encoders, self._encoded(self.dataset.train)
        is_whole = len(train) == len(self.dataset.train)
        train = train.only(np.random.default_rng(0).permutation(len(train))[:_ENOUGH_TO_RANK])
        targets, task = train.targets > 0.5, self.dataset.task
        folds = folds_of(targets, self.dataset.links[train.rows], _FOLDS)

        def loss_alone(encoder: Encoder) -> float:
            vectors, scores = self._encodings.embed(encoder, train.texts), np.zeros(targets.shape)
            for held in folds:
                scores[held] = fit_head([vectors[~held]], targets[~held], task).score(vectors[held])
            return self._loss(scores, targets)

        if len(encoders) > 1 and len(folds) > 1:
            encoders = sorted(encoders, key=loss_alone)
        return encoders if is_whole else encoders[:1]

    def _head(self, encoders: list[Encoder], train: Examples) -> Head:
        """Each class's name is an example too, and so is unlabelled text, as the head sees it."""

        def vectors(texts: list[str]) -> list[Floats]:
            return [self._encodings.embed(encoder, texts) for encoder in encoders]

        task, train = self.dataset.task, self._encoded(train)
        names = [re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name) for name in task.classes]
        texts, targets = train.texts + names, np.r_[train.targets, np.eye(len(names))]
        counts = np.repeat([1, _WEIGHT_OF_A_NAME], [len(train), len(names)])
        head = fit_head(vectors(texts), targets, task, counts)
        pool = self.dataset.unlabeled.only(self._encodings.rows["unlabeled"]).texts
        for _ in range(_ROUNDS_OF_GUESSES * (len(pool) > len(train))):
            guesses = guess_labels(head, np.hstack(vectors(pool)), task)
            together = np.r_[counts, np.full(len(pool), len(train) / len(pool))]
            head = fit_head(vectors(texts + pool), np.r_[targets, guesses], task, together)
        return head

    def _tune(self, encoder: Encoder, fold: Fold, steps: list[Integers], seed: int) -> Encoder:
        """Under a head of its own. One that it shared would leave it too little to learn."""
        if saved := self.checkpoints.load(name := fold.name_of(self.name)):
            return load_encoders(State(*saved))[0]
        log.info(f"Fine-tuning {encoder.name.partition('@')[0]} for {len(steps):,} steps")
        seconds = self.params.runtime.checkpoint_seconds
        saving = Saving(self.checkpoints, f"steps of {name}", seconds)
        head = self._head(self._encoders[:1], fold.train)
        with torch.random.fork_rng([]):
            tuner = FineTuner(encoder, self.dataset.task, self._encodings, saving)
            tuned = tuner.fit(head, fold.train, steps, seed)
        self.checkpoints.save(name, save_encoders([tuned]))
        return tuned

    def _encoded(self, train: Examples) -> Examples:
        return train.only(np.isin(train.rows, self._encodings.rows["train"]))

    def _loss(self, scores: Floats, targets: Flags) -> float:
        task = self.dataset.task
        return calibrated_loss(scores, targets, task.prior(self.dataset.train.targets), task)
