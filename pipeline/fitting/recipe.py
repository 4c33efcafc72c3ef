"""The recipe for a classifier: fit the parts, blend them on held-out scores, then refit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from seqcnn.model.blend import WHOLE, Blend
from seqcnn.model.cascade import Cascade
from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Flags
from seqcnn.model.log import log
from seqcnn.model.part import Part
from seqcnn.model.routing import Answers
from seqcnn.model.text.batch import Examples
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.model.training.trainer import Epoch
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.encoders.budget import Budget
from seqcnn.pipeline.fitting.classic.learner import ClassicLearner
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.learner import Learner
from seqcnn.pipeline.fitting.linear import LinearLearner
from seqcnn.pipeline.fitting.network import NetworkLearner
from seqcnn.pipeline.fitting.pretrained.learner import PretrainedLearner
from seqcnn.pipeline.fitting.routing.router import fit_router
from seqcnn.pipeline.fitting.validation import Fold, plan_validation
from seqcnn.pipeline.fitting.weighing import Trial, Weighed, Weigher

LEARNERS: dict[str, type[Learner]] = {
    "pretrained": PretrainedLearner,
    "network": NetworkLearner,
    "linear": LinearLearner,
    "classic": ClassicLearner,
}
"""A teacher comes before its pupils. The first part that can embed does so for the classifier."""

type Parts = dict[str, Part]


class Fitted(NamedTuple):
    classifier: Classifier
    curve: list[Epoch]
    dev: Answers
    """From parts that had not seen the documents: dev's, or the folds' where dev joined those."""
    dev_targets: Flags


class Recipe:
    def __init__(self, params: Params, dataset: Dataset, checkpoints: Checkpoints) -> None:
        self._dataset, self._task = dataset, dataset.task
        self._routing = params.routing
        self._plan = plan_validation(dataset, params.train)
        self._rounds = params.train.self_training if dataset.unlabeled else 0
        wanted = {name: own for name, own in LEARNERS.items() if own.is_wanted(params)}
        teachers = {name for name, learner in wanted.items() if learner.teaches}
        self._shipped = [name for name in wanted if params.pretrained.ship or name not in teachers]
        self._learners = {
            name: learner(name, params, dataset, checkpoints)
            for name, learner in wanted.items()
            if self._rounds or name in self._shipped
        }
        self._pupils = [
            name
            for name, learner in wanted.items()
            if learner.self_trains or (teachers and learner.is_teachable)
        ]
        prior, budget = self._task.prior(dataset.train.targets), Budget(params.pretrained.minutes)
        unspent = 2 * budget.fine_tuning * self._plan.is_crossed  # Folds fine-tune nothing.
        self._weigher = Weigher(self._task, prior, budget.blending + unspent)

    def fit(self) -> Fitted:
        dataset, learners, plan = self._dataset, self._learners, self._plan
        trials = [{name: own.fit(fold) for name, own in learners.items()} for fold in plan.folds]
        judged = [(parts, f.held) for parts, f in zip(trials, plan.folds, strict=True) if f.held]

        guesses, teaching = list[Examples](), dict[str, Blend]()
        for number in range(1, 1 + self._rounds * bool(self._pupils)):
            teaching = self._weigh(judged, learners).blends
            log.info(f"Self-training, round {number}")
            guesses = [self._guess(parts, teaching) for parts in trials]
            for fold, parts, guessed in zip(plan.folds, trials, guesses, strict=True):
                larger = replace(fold, train=fold.train + guessed, round=number)
                parts.update({name: learners[name].fit(larger) for name in self._pupils})
        blends, logits, targets = self._weigh(judged, self._shipped)

        parts = dict(trials[0])
        if plan.last:
            log.info("Learning from the held-out documents as well")
            for name, learner in learners.items():
                if name in blends | teaching and learner.is_worth_refitting(plan):
                    last = plan.last + guesses[0] if guesses and name in self._pupils else plan.last
                    parts[name] = learner.fit(Fold(last, None))
                    if learner.teaches and name in teaching:
                        guesses = [self._guess(parts, teaching)]
        if plan.last is dataset.train:  # No part has seen dev yet.
            judged.append((parts, dataset.dev))
            blends, logits, targets = self._weigh(judged, blends[WHOLE].weights)
        parts = {name: parts[name] for name in blends[WHOLE].weights}
        curve = [epoch for learner in learners.values() for epoch in learner.curve()]
        classifier = Classifier(dataset.tokenizer, self._task, parts, blends)
        held, found = [own for _, own in judged], blends[WHOLE].predict(self._task, logits)
        router, answers = fit_router(classifier, dataset, held, found, targets, self._routing)
        dev = slice(-len(dataset.dev) if plan.last is dataset.train else None, None)
        return Fitted(replace(classifier, router=router), curve, answers.only(dev), targets[dev])

    def _weigh(self, trials: Sequence[Trial], names: Iterable[str]) -> Weighed:
        return self._weigher(trials, {name: self._learners[name].usual_weight for name in names})

    def _guess(self, parts: Parts, blends: dict[str, Blend]) -> Examples:
        """The unlabelled documents, with the classifier's probabilities as their targets."""
        pool = self._dataset.unlabeled
        targets = self._task.probabilities(Cascade(self._task, parts, blends).logits(pool)[WHOLE])
        return Examples(pool.documents, pool.rows, pool.read_texts, targets)
