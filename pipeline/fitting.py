"""The recipe for a whole classifier: fit the parts, blend them on dev, then learn from dev too."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.blend import WHOLE, Blend
from seqcnn.model.channels import Channel
from seqcnn.model.classifier import Classifier, Parts
from seqcnn.model.devices import choose_device, choose_precision
from seqcnn.model.documents import NO_LIMITS, Documents, Limits
from seqcnn.model.encoder import Encoder, Reading
from seqcnn.model.linear import LinearModel
from seqcnn.model.network import SequentialCNN
from seqcnn.model.objectives import objective_for
from seqcnn.model.trainer import Epoch, Examples, History, Trainer
from seqcnn.pipeline.console import progress, say
from seqcnn.pipeline.lexicon import Lexicon
from seqcnn.pipeline.linear_fitting import fit_linear
from seqcnn.pipeline.params import Params

_DEV_WORTH_A_NEW_NETWORK = 0.15
"""With a smaller share of train in dev, a second network gains too little for its time."""


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    history: History
    dev_logits: Tensor
    """From before the classifier learnt from dev."""


class Recipe:
    """`dev` came out of `train` if both are rows of the same documents."""

    def __init__(self, params: Params, lexicon: Lexicon, train: Examples, dev: Examples) -> None:
        self._params, self._lexicon, self._train, self._dev = params, lexicon, train, dev
        self._objective = objective_for(train.targets)
        self._prior = self._objective.prior(train.targets)
        self._device = choose_device(params.runtime.device)
        self._precision = choose_precision(params.train.precision, self._device)

    def fit(self, classes: list[str], reading: Reading, unlabeled: Documents) -> Fitted:
        settings, train, dev = self._params.train, self._train, self._dev
        linear = self._fit_linear(train)
        network, history = self._fit_network(train)
        blends, dev_logits = self._blend(Parts(network, linear))

        guessed = None
        for number in range(settings.self_training if network and len(unlabeled) else 0):
            say(f"Self-training, round {number + 1}")
            guessed = self._guess(Parts(network, linear), blends[WHOLE], unlabeled)
            network, history = self._fit_network(_join(train, guessed))
            blends, dev_logits = self._blend(Parts(network, linear))

        if settings.refit and dev.documents is train.documents:
            say("Learning from dev as well")
            rows, targets = np.r_[train.rows, dev.rows], np.r_[train.targets, dev.targets]
            both = replace(train, rows=rows, targets=targets)
            linear = self._fit_linear(both)
            if len(dev.rows) > _DEV_WORTH_A_NEW_NETWORK * len(rows):
                network, _ = self._fit_network(_join(both, guessed), history.best)

        encoder = Encoder(reading, self._lexicon.vocabulary, linear.ngrams if linear else None)
        parts = Parts(network.cpu().eval() if network else None, linear)
        classifier = Classifier(encoder, parts, classes, self._objective, blends)
        return Fitted(classifier, history, dev_logits)

    def _fit_linear(self, train: Examples) -> LinearModel | None:
        if not (self._params.model.blend or self._params.model.kind == "linear"):
            return None
        return fit_linear(train.documents, train.rows, train.targets > 0.5, self._params.linear)

    def _fit_network(
        self, train: Examples, epochs: int | None = None
    ) -> tuple[SequentialCNN | None, History]:
        """Stopped early on dev, or else after the given `epochs`."""
        params = self._params
        if params.model.kind == "linear":
            return None, History([], 0)
        with torch.random.fork_rng([]):
            torch.manual_seed(params.train.seed)
            tables = self._lexicon.channels.values()
            channels = [Channel(torch.tensor(table), rows) for table, rows in tables]
            network = SequentialCNN(params.model, channels, len(self._prior))
            network.output.bias.data.copy_(self._prior)
            settings = [params.channels[name] for name in self._lexicon.channels]
            trainer = Trainer(
                network.to(self._device), self._objective, settings, params.train, progress
            )
            if epochs is None:
                return network, trainer.fit(train, self._dev, _report)
            for number in range(1, epochs + 1):
                trainer.train_epoch(train, number)
            return network, History([], epochs)

    def _blend(self, parts: Parts) -> tuple[dict[str, Blend], Tensor]:
        """The blend of the whole and of each part alone, and the whole's logits on dev."""
        dev = self._dev
        scores = parts.score(dev.documents, dev.rows, dev.limits, self._precision)
        chosen = {WHOLE: scores} | {part: {part: scores[part]} for part in scores}
        targets = torch.from_numpy(dev.targets)
        blends = {
            name: Blend.fit(own, targets, self._prior, self._objective)
            for name, own in chosen.items()
        }
        logits = {name: blend.logits(scores) for name, blend in blends.items()}
        errors = {
            name: self._objective.error(logits[name] - blends[name].threshold, targets)
            for name in blends
        }
        say("Error on dev: " + ", ".join(f"{name} {error:.2%}" for name, error in errors.items()))
        return blends, logits[WHOLE]

    def _guess(self, parts: Parts, blend: Blend, unlabeled: Documents) -> Examples:
        """The unlabelled documents, with the classifier's probabilities as their targets."""
        rows = np.arange(len(unlabeled))
        logits = blend.logits(parts.score(unlabeled, rows, NO_LIMITS, self._precision))
        return Examples(
            unlabeled, rows, self._objective.probabilities(logits).numpy(), self._train.limits
        )


def _join(one: Examples, other: Examples | None) -> Examples:
    if other is None:
        return one
    documents = Documents.concatenate([part.documents.take(part.rows) for part in (one, other)])
    return Examples(
        documents, np.arange(len(documents)), np.r_[one.targets, other.targets], one.limits
    )


def _report(epoch: Epoch) -> None:
    say(
        f"Epoch {epoch.epoch}: train loss {epoch.train_loss:.3f}, "
        f"dev loss {epoch.dev_loss:.3f}, dev error {epoch.dev_error:.2%}"
    )


def reading_for(params: Params, limits: Limits) -> Reading:
    return Reading(
        language=params.corpus.language,
        pipeline=params.segment.pipeline,
        limits=limits if params.model.cut_predictions else NO_LIMITS,
        text_columns=params.corpus.text_columns,
        id_column=params.corpus.id_column,
    )
