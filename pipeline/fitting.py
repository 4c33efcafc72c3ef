"""The recipe for a whole classifier: fit the parts, blend them on dev, then learn from dev too."""

from dataclasses import asdict, astuple, dataclass
from statistics import median_high
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.blend import LINEAR, WHOLE, Blend
from seqcnn.model.checkpoints import Checkpoints
from seqcnn.model.classic import FeatureModel
from seqcnn.model.classifier import Classifier
from seqcnn.model.device_choice import choose_device
from seqcnn.model.devices import choose_precision
from seqcnn.model.documents import NO_LIMITS, Documents
from seqcnn.model.encoder import Encoder
from seqcnn.model.kinds import NETWORK_KINDS
from seqcnn.model.linear import LinearModel
from seqcnn.model.networks import Network, build_network
from seqcnn.model.networks.channels import Channel
from seqcnn.model.ngrams import Ngrams
from seqcnn.model.objectives import objective_for
from seqcnn.model.parts import Parts
from seqcnn.model.trainer import Epoch, Examples, History, Supervision, Trainer
from seqcnn.model.updates import Targets
from seqcnn.pipeline.blending import fit_blend
from seqcnn.pipeline.classic.fitting import ClassicFitter
from seqcnn.pipeline.console import progress, say
from seqcnn.pipeline.material import Material
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.validation import Fold, Plan, plan_validation

type Classic = LinearModel | FeatureModel
_DEV_WORTH_A_NEW_NETWORK = 0.15
"""With a smaller share of train in dev, a second network gains too little for its time."""


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    history: History
    dev_logits: Tensor
    """From parts that had not seen the documents: dev's, or the folds' where dev joined those."""
    dev_targets: Targets


class _Trial(NamedTuple):
    parts: Parts
    held: Examples
    history: History


class Recipe:
    def __init__(
        self, params: Params, material: Material, checkpoints: Checkpoints | None = None
    ) -> None:
        self._params, self._material, self._checkpoints = params, material, checkpoints
        self._objective = objective_for(material.train.targets)
        self._prior = self._objective.prior(material.train.targets)
        self._is_network = params.model.kind in NETWORK_KINDS
        device = params.runtime.device if self._is_network else "cpu"
        self._device = choose_device(device, params.model)
        self._precision = choose_precision(params.train.precision, self._device)
        kind = LINEAR if self._is_network else params.model.kind
        vocabulary = material.lexicon.vocabulary
        texts = material.train.documents, material.unlabeled
        self._classic = ClassicFitter(kind, params, vocabulary, *texts)

    def fit(self) -> Fitted:
        settings, material = self._params.train, self._material
        plan = plan_validation(material, settings)
        if plan.is_crossed:
            say(f"Dev has only {len(material.dev.rows):,} documents, so cross-validation chooses")
        classics = [self._fit_classic(f"classic model{f.suffix}", f.train) for f in plan.folds]
        trials = [self._try(*pair, "network") for pair in zip(plan.folds, classics, strict=True)]
        blends, logits = self._blend(trials)

        guesses: list[Examples | None] = [None]
        can_guess = self._is_network and len(material.unlabeled)
        for number in range(1, 1 + (settings.self_training if can_guess else 0)):
            say(f"Self-training, round {number}")
            guesses = [self._guess(trial.parts, blends[WHOLE]) for trial in trials]
            rounds = zip(plan.folds, classics, guesses, strict=True)
            name = f"network of round {number}"
            trials = [self._try(fold, classic, name, own) for fold, classic, own in rounds]
            blends, logits = self._blend(trials)

        parts, history = trials[0].parts, _pooled([trial.history for trial in trials])
        if plan.last:
            parts = self._refit(plan, parts, guesses[0], history.best)
        targets = np.concatenate([trial.held.targets > 0.5 for trial in trials])
        if plan.is_crossed and plan.last is material.train:  # No part has seen dev yet.
            blends, logits = self._blend([*trials, _Trial(parts, material.dev, history)])
            logits, targets = logits[len(targets) :], material.dev.targets > 0.5

        ngrams = parts.linear.ngrams if parts.linear else None
        encoder = Encoder(material.reading, material.lexicon.vocabulary, ngrams)
        classifier = Classifier(encoder, parts, material.classes, self._objective, blends)
        return Fitted(classifier, history, logits, targets)

    def _try(
        self, fold: Fold, classic: Classic | None, name: str, guessed: Examples | None = None
    ) -> _Trial:
        train = _join(fold.train, guessed)
        network, history = self._fit_network(name + fold.suffix, train, fold.held)
        return _Trial(Parts(network, classic), fold.held, history)

    def _refit(self, plan: Plan, tried: Parts, guessed: Examples | None, epochs: int) -> Parts:
        assert plan.last
        say("Learning from the held-out documents as well")
        network, classic = tried.network, self._fit_classic("last classic model", plan.last)
        unseen = 1 - len(plan.folds[0].train.rows) / len(plan.last.rows)
        if plan.is_crossed or unseen > _DEV_WORTH_A_NEW_NETWORK:
            network, _ = self._fit_network("last network", _join(plan.last, guessed), None, epochs)
        return Parts(network, classic)

    def _fit_classic(self, name: str, train: Examples) -> Classic | None:
        if self._is_network and not self._params.model.blend:
            return None
        if self._checkpoints and (state := self._checkpoints.load(name)):
            if "ngrams" not in state:
                return FeatureModel.from_arrays(state)
            return LinearModel(**state | {"ngrams": Ngrams(**state["ngrams"])})
        model = self._classic.fit(train.rows, train.targets > 0.5)
        if self._checkpoints:
            state = asdict(model) if isinstance(model, LinearModel) else model.to_arrays()
            self._checkpoints.save(name, state)
        return model

    def _fit_network(
        self, name: str, train: Examples, dev: Examples | None, last_epoch: int | None = None
    ) -> tuple[Network | None, History]:
        if not self._is_network:
            return None, History()
        params, tables = self._params, self._material.lexicon.channels
        seconds = params.runtime.checkpoint_seconds
        supervision = Supervision(say, progress, self._checkpoints, name, seconds)
        with torch.random.fork_rng([]):
            torch.manual_seed(params.train.seed)
            channels = [Channel(torch.tensor(table), rows) for table, rows in tables.values()]
            network = build_network(params.model, channels, len(self._prior)).to(self._device)
            network.output.bias.data.copy_(self._prior)
            settings = [params.channels[name] for name in tables]
            trainer = Trainer(network, self._objective, settings, params.train, supervision)
            return network, trainer.fit(train, dev, last_epoch)

    def _blend(self, trials: list[_Trial]) -> tuple[dict[str, Blend], Tensor]:
        """The blend of the whole and of each part alone, and the whole's held-out logits."""
        found = [
            parts.score(held.documents, held.rows, held.limits, self._precision)
            for parts, held, _ in trials
        ]
        scores = {part: torch.cat([own[part] for own in found]) for part in found[0]}
        chosen = {WHOLE: scores} | {part: {part: scores[part]} for part in scores}
        targets = torch.from_numpy(np.concatenate([trial.held.targets for trial in trials]))
        blends = {
            name: fit_blend(own, targets, self._prior, self._objective)
            for name, own in chosen.items()
        }
        logits = {name: blend.logits(scores) for name, blend in blends.items()}
        errors = {
            name: self._objective.error(logits[name] - blends[name].threshold, targets)
            for name in blends
        }
        say("Error on dev: " + ", ".join(f"{name} {error:.2%}" for name, error in errors.items()))
        return blends, logits[WHOLE]

    def _guess(self, parts: Parts, blend: Blend) -> Examples:
        """The unlabelled documents, with the classifier's probabilities as their targets."""
        unlabeled = self._material.unlabeled
        rows = np.arange(len(unlabeled))
        logits = blend.logits(parts.score(unlabeled, rows, NO_LIMITS, self._precision))
        targets = self._objective.probabilities(logits).numpy()
        return Examples(unlabeled, rows, targets, self._material.train.limits)


def _join(one: Examples, other: Examples | None) -> Examples:
    if other is None:
        return one
    documents = Documents.concatenate([part.documents.take(part.rows) for part in (one, other)])
    return Examples(
        documents, np.arange(len(documents)), np.r_[one.targets, other.targets], one.limits
    )


def _pooled(histories: list[History]) -> History:
    """The folds' mean curves, and the middle one of their best epochs."""
    rounds = zip(*(history.epochs for history in histories), strict=False)
    means = (np.mean([astuple(epoch)[1:] for epoch in own], 0).tolist() for own in rounds)
    epochs = [Epoch(number, *own) for number, own in enumerate(means, 1)]
    return History(epochs, median_high(history.best for history in histories))
