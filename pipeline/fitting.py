"""The recipe for a whole classifier: fit the parts, blend them on dev, then learn from dev too."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.blend import LINEAR, WHOLE, Blend
from seqcnn.model.checkpoints import Checkpoints
from seqcnn.model.classic import FeatureModel
from seqcnn.model.classifier import Classifier
from seqcnn.model.devices import choose_device, choose_precision
from seqcnn.model.documents import NO_LIMITS, Documents
from seqcnn.model.encoder import Encoder
from seqcnn.model.kinds import NETWORK_KINDS
from seqcnn.model.linear import LinearModel
from seqcnn.model.networks import Network, build_network
from seqcnn.model.networks.channels import Channel
from seqcnn.model.ngrams import Ngrams
from seqcnn.model.objectives import objective_for
from seqcnn.model.parts import Parts
from seqcnn.model.trainer import Examples, History, Supervision, Trainer
from seqcnn.pipeline.blending import fit_blend
from seqcnn.pipeline.classic.fitting import ClassicFitter
from seqcnn.pipeline.console import progress, say
from seqcnn.pipeline.material import Material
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
    def __init__(
        self, params: Params, material: Material, checkpoints: Checkpoints | None = None
    ) -> None:
        self._params, self._material, self._checkpoints = params, material, checkpoints
        self._objective = objective_for(material.train.targets)
        self._prior = self._objective.prior(material.train.targets)
        self._device = choose_device(params.runtime.device)
        self._precision = choose_precision(params.train.precision, self._device)
        self._is_network = params.model.kind in NETWORK_KINDS
        kind = LINEAR if self._is_network else params.model.kind
        vocabulary = material.lexicon.vocabulary
        texts = material.train.documents, material.unlabeled
        self._classic = ClassicFitter(kind, params, vocabulary, *texts)

    def fit(self) -> Fitted:
        settings, material = self._params.train, self._material
        train, dev, unlabeled = material.train, material.dev, material.unlabeled
        classic = self._fit_classic("classic model", train)
        network, history = self._fit_network("network", train, dev)
        blends, dev_logits = self._blend(Parts(network, classic))

        guessed = None
        for number in range(1, 1 + (settings.self_training if network and len(unlabeled) else 0)):
            say(f"Self-training, round {number}")
            guessed = self._guess(Parts(network, classic), blends[WHOLE])
            network, history = self._fit_network(
                f"network of round {number}", _join(train, guessed), dev
            )
            blends, dev_logits = self._blend(Parts(network, classic))

        if settings.refit and dev.documents is train.documents:
            say("Learning from dev as well")
            rows, targets = np.r_[train.rows, dev.rows], np.r_[train.targets, dev.targets]
            both = replace(train, rows=rows, targets=targets)
            classic = self._fit_classic("last classic model", both)
            if len(dev.rows) > _DEV_WORTH_A_NEW_NETWORK * len(rows):
                network, _ = self._fit_network(
                    "last network", _join(both, guessed), None, history.best
                )

        parts = Parts(network, classic)
        ngrams = parts.linear.ngrams if parts.linear else None
        encoder = Encoder(material.reading, material.lexicon.vocabulary, ngrams)
        classifier = Classifier(encoder, parts, material.classes, self._objective, blends)
        return Fitted(classifier, history, dev_logits)

    def _fit_classic(self, name: str, train: Examples) -> LinearModel | FeatureModel | None:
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

    def _blend(self, parts: Parts) -> tuple[dict[str, Blend], Tensor]:
        """The blend of the whole and of each part alone, and the whole's logits on dev."""
        dev = self._material.dev
        scores = parts.score(dev.documents, dev.rows, dev.limits, self._precision)
        chosen = {WHOLE: scores} | {part: {part: scores[part]} for part in scores}
        targets = torch.from_numpy(dev.targets)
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
