"""Epochs of training, which stop early on dev and can be resumed.

A step's random numbers follow from the seed, the epoch and the step alone. So a place in the
schedule is all the random state that there is to save.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.compute.devices import to_arrays, to_tensors
from seqcnn.model.errors import InputError
from seqcnn.model.log import log, progress
from seqcnn.model.networks.base import Network
from seqcnn.model.settings import ChannelSettings, TrainSettings
from seqcnn.model.task import Task, error_of, tally
from seqcnn.model.text.batch import Examples
from seqcnn.model.training import ranks
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.model.training.loss import mean_loss
from seqcnn.model.training.optimizer import linear_schedule
from seqcnn.model.training.updates import Updater

_MOST_PASSES = 4
_WARM_UP = 0.05
"""The share of all steps over which the linear schedule raises the rates."""


@dataclass(frozen=True)
class Epoch:
    epoch: int
    train_loss: float
    dev_loss: float
    dev_error: float


@dataclass
class History:
    epochs: list[Epoch] = field(default_factory=list)
    """Those that were scored on dev."""
    best: int = 0


@dataclass(frozen=True)
class Saving:
    """Where, and how often within an epoch, training is saved."""

    checkpoints: Checkpoints | None = None
    name: str = "network"
    seconds: float = math.inf


class Trainer:
    """Reseeds torch's generator, so a caller that needs it kept should fork it."""

    def __init__(
        self,
        network: Network,
        task: Task,
        channels: Sequence[ChannelSettings],
        settings: TrainSettings,
        saving: Saving | None = None,
    ) -> None:
        self.network, self._task, self._settings = network, task, settings
        self._saving, self._updater = saving or Saving(), Updater(network, task, channels, settings)
        self._history, self._best_weights = History(), dict[str, Any]()
        self._epoch, self._step, self._loss = 1, 0, torch.zeros((), device=network.device)

    def fit(self, train: Examples, dev: Examples | None, last_epoch: int | None = None) -> History:
        """Leaves the network with the weights of its best epoch on `dev`, or else of its last."""
        self._resume()
        history, settings = self._history, self._settings
        while self._epoch <= min(last_epoch or settings.epochs, history.best + settings.patience):
            number, loss = self._epoch, self._train_epoch(train)
            if dev:
                self._judge(Epoch(number, loss, *self._evaluate(dev)), len(dev))
            else:
                history.best = number
            self._epoch, self._step = number + 1, 0
            self._loss.zero_()
            self._save()
        if self._best_weights:
            self.network.load_state_dict(to_tensors(self._best_weights))
        return history

    def _train_epoch(self, train: Examples) -> float:
        """Whatever is left of the current epoch. Returns its mean loss."""
        batches, saved_at = self._shuffle(len(train)), time.monotonic()
        self.network.train()
        for step in progress(range(self._step, len(batches)), f"Epoch {self._epoch}"):
            self._loss += self._updater.step(
                train.documents.take(train.rows[batches[step]], train.limits),
                train.targets[batches[step]],
                self._rates(len(batches)),
                np.random.default_rng([self._settings.seed, self._epoch, 1 + step]),
            )
            self._step = step + 1
            if time.monotonic() - saved_at > self._saving.seconds:
                self._save()
                saved_at = time.monotonic()
        if not self._loss.isfinite():
            raise InputError(
                f"Training diverged in epoch {self._epoch}. "
                "Lower train.learning_rate and train.vector_learning_rate in params.yaml."
            )
        return self._loss.item() / len(batches)

    def _shuffle(self, examples: int) -> Sequence[Integers]:
        """The current epoch's batches."""
        settings = self._settings
        random = np.random.default_rng([settings.seed, self._epoch])
        steps = math.ceil(examples / settings.batch_size)
        if steps > settings.max_epoch_steps:
            shape = settings.max_epoch_steps, settings.batch_size
            return list(random.choice(examples, shape, replace=False))
        passes = range(min(math.ceil(settings.min_epoch_steps / steps), _MOST_PASSES))
        orders = (random.permutation(examples) for _ in passes)
        batches = [batch for order in orders for batch in np.array_split(order, steps)]
        return batches[: settings.max_epoch_steps]

    def _rates(self, epoch_steps: int) -> tuple[float, float]:
        """The current step's, for the weights and for the word vectors."""
        settings = self._settings
        done = (self._epoch - 1 + (self._step + 0.5) / epoch_steps) / settings.epochs
        factor = linear_schedule(done, _WARM_UP) if settings.schedule == "linear" else 1.0
        # Over many steps, a high rate lets rare words' vectors learn their documents by heart.
        fitting = min(max(4 / (epoch_steps * settings.epochs), 0.0004), 0.006)
        return factor * settings.learning_rate, factor * (settings.vector_learning_rate or fitting)

    def _evaluate(self, dev: Examples) -> tuple[float, float]:
        """The loss and the error."""
        own, targets = ranks.own_share(), torch.tensor(dev.targets, dtype=torch.float32)
        logits = torch.zeros_like(targets)
        if len(rows := dev.rows[own]):
            precision = self._updater.precision
            logits[own] = self.network.score(dev.documents, rows, dev.limits, precision)
        ranks.add_up([logits])
        tallies = tally(self._task.decide(logits.numpy()), dev.targets > 0.5)
        return mean_loss(logits, targets, self._task).item(), error_of(tallies)

    def _judge(self, latest: Epoch, documents: int) -> None:
        """As the rates fall, a later epoch is better, unless dev denies it beyond its noise."""
        epochs = self._history.epochs
        epochs.append(latest)
        log.info(
            f"Epoch {latest.epoch}: train loss {latest.train_loss:.3f}, "
            f"dev loss {latest.dev_loss:.3f}, dev error {latest.dev_error:.2%}"
        )
        if self._settings.monitor == "loss":
            is_best = not any(epoch.dev_loss < latest.dev_loss for epoch in epochs)
        else:
            lowest = min(epoch.dev_error for epoch in epochs)
            noise = math.sqrt(lowest * (1 - lowest) / documents) + 1 / documents
            is_best = latest.dev_error <= lowest + noise * (self._settings.schedule == "linear")
        if is_best:
            weights = to_arrays(self.network.state_dict())
            self._history.best = latest.epoch
            self._best_weights = {name: array.copy() for name, array in weights.items()}

    def _save(self) -> None:
        if checkpoints := self._saving.checkpoints:
            state = {
                "place": (self._epoch, self._step, self._loss.item()),
                "history": asdict(self._history),
                "best_weights": self._best_weights,
                "updater": self._updater.state(),
            }
            checkpoints.save(self._saving.name, state)

    def _resume(self) -> None:
        checkpoints, name = self._saving.checkpoints, self._saving.name
        if checkpoints and (state := checkpoints.load(name)):
            self._epoch, self._step, loss = state["place"]
            self._loss.fill_(loss)
            epochs = [Epoch(**epoch) for epoch in state["history"]["epochs"]]
            self._history = History(epochs, state["history"]["best"])
            self._best_weights = state["best_weights"]
            self._updater.restore(state["updater"])
            log.info(f"Resuming the {name} after {self._epoch - 1} epochs and {self._step} steps")
