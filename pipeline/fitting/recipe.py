"""The recipe for a classifier: fit the parts, blend them on held-out scores, then refit."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seqcnn.model.blend import WHOLE, Blend
from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Flags, Floats
from seqcnn.model.log import log
from seqcnn.model.part import Part
from seqcnn.model.task import error_of, tally
from seqcnn.model.text.batch import Examples
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.model.training.trainer import Epoch
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.fitting.blending import fit_blend
from seqcnn.pipeline.fitting.classic.learner import ClassicLearner
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.learner import Learner
from seqcnn.pipeline.fitting.linear import LinearLearner
from seqcnn.pipeline.fitting.network import NetworkLearner
from seqcnn.pipeline.fitting.validation import Fold, plan_validation

LEARNERS: dict[str, type[Learner]] = {
    "network": NetworkLearner,
    "linear": LinearLearner,
    "classic": ClassicLearner,
}

type Parts = dict[str, Part]


class Fitted(NamedTuple):
    classifier: Classifier
    curve: list[Epoch]
    dev_logits: Floats
    """From parts that had not seen the documents: dev's, or the folds' where dev joined those."""
    dev_targets: Flags


class Recipe:
    def __init__(self, params: Params, dataset: Dataset, checkpoints: Checkpoints) -> None:
        self._settings, self._dataset, self._task = params.train, dataset, dataset.task
        self._learners = {
            name: learner(name, params, dataset, checkpoints)
            for name, learner in LEARNERS.items()
            if learner.is_wanted(params)
        }

    def fit(self) -> Fitted:
        dataset, learners = self._dataset, self._learners
        plan = plan_validation(dataset, self._settings)
        held = [fold.held for fold in plan.folds if fold.held]
        trials = [{name: own.fit(fold) for name, own in learners.items()} for fold in plan.folds]
        blends, logits, targets = self._blend(trials, held)

        pupils = [name for name, own in learners.items() if own.self_trains and dataset.unlabeled]
        guesses: list[Examples] = []
        for number in range(1, 1 + self._settings.self_training * bool(pupils)):
            log.info(f"Self-training, round {number}")
            guesses = [self._guess(parts, blends[WHOLE]) for parts in trials]
            for fold, parts, guessed in zip(plan.folds, trials, guesses, strict=True):
                larger = replace(fold, train=fold.train + guessed, round=number)
                parts.update({name: learners[name].fit(larger) for name in pupils})
            blends, logits, targets = self._blend(trials, held)

        parts = dict(trials[0])
        if plan.last:
            log.info("Learning from the held-out documents as well")
            for name, learner in learners.items():
                if learner.is_worth_refitting(plan):
                    last = plan.last + guesses[0] if guesses and name in pupils else plan.last
                    parts[name] = learner.fit(Fold(last, None))
        if plan.last is dataset.train:  # No part has seen dev yet.
            blends, logits, targets = self._blend([*trials, parts], [*held, dataset.dev])
            logits, targets = logits[-len(dataset.dev) :], targets[-len(dataset.dev) :]
        curve = [epoch for learner in learners.values() for epoch in learner.curve()]
        classifier = Classifier(dataset.tokenizer, self._task, parts, blends)
        return Fitted(classifier, curve, logits, targets)

    def _blend(
        self, trials: list[Parts], held: list[Examples]
    ) -> tuple[dict[str, Blend], Floats, Flags]:
        """The blend of the whole and of each part alone, and the whole's logits and targets."""
        pairs, task = list(zip(trials, held, strict=True)), self._task
        scores = {
            name: np.concatenate([parts[name].score(own) for parts, own in pairs])
            for name in self._learners
        }
        usual = {name: learner.usual_weight for name, learner in self._learners.items()}
        targets = np.concatenate([own.targets > 0.5 for own in held])
        prior, blends, errors = task.prior(self._dataset.train.targets), {}, []
        for name, weights in ({WHOLE: usual} | {own: {own: usual[own]} for own in usual}).items():
            blend = blends[name] = fit_blend(scores, weights, targets, prior, task)
            predicted = blend.predict(task, blend.logits(scores)).predicted
            errors.append(f"{name} {error_of(tally(predicted, targets)):.2%}")
        log.info(f"Error on dev: {', '.join(errors)}")
        return blends, blends[WHOLE].logits(scores), targets

    def _guess(self, parts: Parts, blend: Blend) -> Examples:
        """The unlabelled documents, with the classifier's probabilities as their targets."""
        pool = self._dataset.unlabeled
        logits = blend.logits({name: part.score(pool) for name, part in parts.items()})
        targets = self._task.probabilities(logits)
        return Examples(pool.documents, pool.rows, pool.read_texts, targets)
