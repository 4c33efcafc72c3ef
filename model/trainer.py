"""Training, with early stopping on dev."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.arrays import Flags, Floats, Integers
from seqcnn.model.channels import ChannelOptimizer
from seqcnn.model.devices import choose_precision
from seqcnn.model.documents import UNKNOWN, Batch, Documents, Limits
from seqcnn.model.errors import InputError
from seqcnn.model.network import SequentialCNN
from seqcnn.model.objectives import Objective
from seqcnn.model.settings import ChannelSettings, TrainSettings

_WARM_UP = 0.05
"""The share of all steps over which the linear schedule raises the rates."""

Targets = Flags | Floats
Progress = Callable[[Sequence[Integers], str], Iterable[Integers]]


@dataclass(frozen=True)
class Examples:
    """Some `rows` of `documents`, read up to `limits`, with [rows, classes] `targets`."""

    documents: Documents
    rows: Integers
    targets: Targets
    limits: Limits


@dataclass(frozen=True)
class Epoch:
    epoch: int
    train_loss: float
    dev_loss: float
    dev_error: float


@dataclass(frozen=True)
class History:
    epochs: list[Epoch]
    best: int


class Trainer:
    """Draws dropout from torch's generator, which the caller seeds along with the weights."""

    def __init__(
        self,
        network: SequentialCNN,
        objective: Objective,
        channels: Sequence[ChannelSettings],
        settings: TrainSettings,
        progress: Progress = lambda steps, _: steps,
    ) -> None:
        self.network, self.objective, self.settings = network, objective, settings
        self._progress = progress
        self._device = network.convolution.filters.device
        self._precision = choose_precision(settings.precision, self._device)
        self._random = np.random.default_rng(settings.seed)
        self._optimizer = _optimizer(network, settings)
        self._channel_optimizers = list(map(ChannelOptimizer, network.channels, channels))

    def fit(
        self, train: Examples, dev: Examples, report: Callable[[Epoch], None] = lambda _: None
    ) -> History:
        """Leaves the network with the weights of its best epoch on dev."""
        epochs: list[Epoch] = []
        best, weights = 0, {}
        for number in range(1, self.settings.epochs + 1):
            epochs.append(Epoch(number, self.train_epoch(train, number), *self._evaluate(dev)))
            report(epochs[-1])
            if self._latest_is_best(epochs, len(dev.rows)):
                best = number
                weights = {name: value.clone() for name, value in self.network.state_dict().items()}
            elif number - best >= self.settings.patience:
                break
        self.network.load_state_dict(weights)
        return History(epochs, best)

    def train_epoch(self, train: Examples, number: int) -> float:
        """Returns the mean loss. `number` counts from 1, and places the epoch in the schedule."""
        steps, loss = self._shuffle(len(train.rows)), torch.zeros((), device=self._device)
        # Over many steps, a high rate lets rare words' vectors learn their documents by heart.
        fitting = float(np.clip(4 / (len(steps) * self.settings.epochs), 0.0004, 0.006))
        vector_rate = self.settings.vector_learning_rate or fitting
        for step, chosen in enumerate(self._progress(steps, f"Epoch {number}")):
            done = (number - 1 + (step + 0.5) / len(steps)) / self.settings.epochs
            documents = train.documents.take(train.rows[chosen], train.limits)
            loss += self._step(
                documents, train.targets[chosen], self._rate_factor(done), vector_rate
            )
        if not loss.isfinite():
            raise InputError(
                f"Training diverged in epoch {number}. "
                "Lower train.learning_rate and train.vector_learning_rate in params.yaml."
            )
        return loss.item() / len(steps)

    def _step(
        self, documents: Documents, wanted: Targets, rate_factor: float, vector_rate: float
    ) -> Tensor:
        """One update. Returns its loss, which stays on the device."""
        network, settings = self.network.train(), self.settings
        dropped = self._random.random(len(documents.ids)) < settings.word_dropout
        batch = Batch.of(replace(documents, ids=np.where(dropped, UNKNOWN, documents.ids)))
        targets = torch.as_tensor(wanted, dtype=torch.float32, device=self._device)

        self._optimizer.zero_grad()
        vectors = network.look_up(batch)
        loss, gradient = self._backward(vectors, batch, targets)
        if settings.adversarial:
            moved = vectors + _ascent(gradient, settings.adversarial)
            gradient += self._backward(moved, batch, targets)[1]
        if penalty := network.settings.filter_penalty:
            filters = network.convolution.filters
            assert filters.grad is not None
            filters.grad.add_(filters.detach(), alpha=2 * penalty)

        self._optimizer.param_groups[0]["lr"] = settings.learning_rate * rate_factor
        self._optimizer.step()
        gradients = gradient.split([channel.dim for channel in network.channels], 1)
        for optimizer, part in zip(self._channel_optimizers, gradients, strict=True):
            optimizer.step(batch.words, part, vector_rate * rate_factor)
        return loss

    def _backward(self, vectors: Tensor, batch: Batch, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Adds to the weights' gradients, and returns the loss and the gradient of `vectors`."""
        vectors = vectors.detach().requires_grad_()
        loss = self.objective.loss(self.network(vectors, batch, self._precision), targets)
        loss.backward()
        assert vectors.grad is not None
        return loss.detach(), vectors.grad

    def _latest_is_best(self, epochs: list[Epoch], documents: int) -> bool:
        """As the rates fall, a later epoch is better, unless dev denies it beyond its noise."""
        if self.settings.monitor == "loss":
            return not any(epoch.dev_loss < epochs[-1].dev_loss for epoch in epochs)
        lowest = min(epoch.dev_error for epoch in epochs)
        noise = math.sqrt(lowest * (1 - lowest) / documents) + 1 / documents
        return epochs[-1].dev_error <= lowest + noise * (self.settings.schedule == "linear")

    def _shuffle(self, examples: int) -> Sequence[Integers]:
        """One epoch's batches."""
        steps = math.ceil(examples / self.settings.batch_size)
        passes = range(math.ceil(self.settings.min_epoch_steps / steps))
        orders = (self._random.permutation(examples) for _ in passes)
        batches = [batch for order in orders for batch in np.array_split(order, steps)]
        return batches[: self.settings.max_epoch_steps]

    def _rate_factor(self, done: float) -> float:
        if self.settings.schedule == "constant":
            return 1.0
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    def _evaluate(self, dev: Examples) -> tuple[float, float]:
        logits = self.network.score(dev.documents, dev.rows, dev.limits, self._precision)
        targets = torch.tensor(dev.targets, dtype=torch.float32)
        return self.objective.loss(logits, targets).item(), self.objective.error(logits, targets)


def _optimizer(network: SequentialCNN, settings: TrainSettings) -> torch.optim.Optimizer:
    weights, decay = network.parameters(), settings.weight_decay
    if settings.optimizer == "adamw":
        return torch.optim.AdamW(weights, weight_decay=decay, fused=True)
    return torch.optim.RMSprop(weights, alpha=0.9, weight_decay=decay, foreach=True)


def _ascent(gradient: Tensor, distance: float) -> Tensor:
    """Each word's move along its gradient: `distance`, or less where the gradient is weak."""
    norms = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
    return gradient * (distance / (norms.maximum(norms.mean()) + 1e-20))
