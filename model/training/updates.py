"""One step of training: the gradients of a batch, and the optimizers that apply them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.compute.arrays import Targets
from seqcnn.model.compute.devices import (
    choose_precision,
    seed_dropout,
    to_arrays,
    to_tensors,
    upload,
)
from seqcnn.model.networks.base import Network
from seqcnn.model.networks.layers.channels import ChannelOptimizer
from seqcnn.model.networks.layers.convolution import PackedConvolution
from seqcnn.model.networks.layers.packed import PackedBatch
from seqcnn.model.settings import ChannelSettings, TrainSettings
from seqcnn.model.task import Task
from seqcnn.model.text.documents import UNKNOWN, Documents
from seqcnn.model.training import ranks
from seqcnn.model.training.loss import mean_loss
from seqcnn.model.training.optimizer import WeightOptimizer


class Updater:
    def __init__(
        self,
        network: Network,
        task: Task,
        channels: Sequence[ChannelSettings],
        settings: TrainSettings,
    ) -> None:
        self._network, self._task, self._settings = network, task, settings
        self.precision = choose_precision(settings.precision, network.device)
        self._weights = list(network.parameters())
        self._filters = [m.filters for m in network.modules() if isinstance(m, PackedConvolution)]
        self._optimizer = WeightOptimizer(self._weights, settings)
        pairs = zip(network.channels, channels, strict=True)
        self._channel_optimizers = [ChannelOptimizer(*pair) for pair in pairs]

    def step(
        self,
        documents: Documents,
        targets: Targets,
        rates: tuple[float, float],
        random: np.random.Generator,
    ) -> Tensor:
        """`rates` are the weights' and the word vectors'. The loss stays on the device."""
        network = self._network
        dropped = random.random(len(documents.ids)) < self._settings.word_dropout
        documents = replace(documents, ids=np.where(dropped, UNKNOWN, documents.ids))
        seed_dropout(int(random.integers(2**62)) + ranks.rank(), network.device)

        network.zero_grad()
        batch = PackedBatch.of(documents)
        if ranks.count() == 1:
            loss, gradient = self._gradients(batch, targets)
        else:
            loss, gradient = self._shared_gradients(documents, batch, targets)
        if penalty := network.settings.filter_penalty:
            for filters in self._filters:
                _gradient_of(filters).add_(filters.detach(), alpha=2 * penalty)

        rate, vector_rate = rates
        self._optimizer.step(list(map(_gradient_of, self._weights)), rate)
        bounds = pairwise(accumulate((channel.dim for channel in network.channels), initial=0))
        for optimizer, columns in zip(self._channel_optimizers, bounds, strict=True):
            optimizer.step(batch.words, gradient, slice(*columns), vector_rate)
        return loss

    def state(self) -> dict[str, Any]:
        return {
            "weights": to_arrays(self._network.state_dict()),
            "moments": self._optimizer.state(),
            "channels": [own.mean_squares.cpu().numpy() for own in self._channel_optimizers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._network.load_state_dict(to_tensors(state["weights"]))
        self._optimizer.restore(state["moments"])
        for optimizer, squares in zip(self._channel_optimizers, state["channels"], strict=True):
            optimizer.mean_squares.copy_(torch.from_numpy(squares))

    def _gradients(
        self, batch: PackedBatch, wanted: Targets, share: float = 1
    ) -> tuple[Tensor, Tensor]:
        """Adds to the weights' gradients, and returns the loss and the word vectors' gradient."""
        network = self._network
        targets = upload(wanted.astype(np.float32), network.device)

        def backward(vectors: Tensor) -> tuple[Tensor, Tensor]:
            vectors = vectors.detach().requires_grad_()
            loss = share * mean_loss(network(vectors, batch, self.precision), targets, self._task)
            loss.backward()
            return loss.detach(), _gradient_of(vectors)

        vectors = network.look_up(batch.words)
        loss, gradient = backward(vectors)
        if distance := self._settings.adversarial:
            gradient += backward(_ascend(vectors, gradient, distance))[1]
        return loss, gradient

    def _shared_gradients(
        self, documents: Documents, batch: PackedBatch, targets: Targets
    ) -> tuple[Tensor, Tensor]:
        """Each rank takes some of the documents, and all end with the gradients of the whole."""
        device, rows = self._network.device, np.arange(len(documents))[ranks.own_share()]
        loss = torch.zeros((), device=device)
        gradient = torch.zeros(len(batch.words), self._network.dim, device=device)
        if len(rows):
            own = PackedBatch.of(documents.take(rows))
            loss, found = self._gradients(own, targets[rows], len(rows) / len(documents))
            gradient.index_copy_(0, upload(np.searchsorted(batch.words, own.words), device), found)
        ranks.add_up([loss, gradient, *map(_gradient_of, self._weights)])
        return loss, gradient


def _gradient_of(tensor: Tensor) -> Tensor:
    """Zero where no document reached the tensor."""
    if tensor.grad is None:
        tensor.grad = torch.zeros_like(tensor)
    return tensor.grad


def _ascend(vectors: Tensor, gradient: Tensor, distance: float) -> Tensor:
    """Each word moves along its gradient: by `distance`, or less where the gradient is weak."""
    norms = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
    return vectors.addcmul(gradient, distance / (norms.maximum(norms.mean()) + 1e-20))
