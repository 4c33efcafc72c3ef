"""Fitting a network."""

from dataclasses import astuple
from statistics import median_high
from typing import Any

import numpy as np
import torch

from seqcnn.model.compute.devices import choose_precision
from seqcnn.model.kinds import NETWORK_KINDS
from seqcnn.model.networks import build_network
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.networks.part import NetworkPart
from seqcnn.model.training.device_choice import choose_device
from seqcnn.model.training.trainer import Epoch, History, Saving, Trainer
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.fitting.learner import Learner
from seqcnn.pipeline.fitting.validation import Fold, Plan

_DEV_WORTH_A_NEW_NETWORK = 0.15
"""With a smaller share of train in dev, a second network gains too little for its time."""


class NetworkLearner(Learner):
    usual_weight = 0.1  # A network that has learnt a small corpus by heart is far too sure.
    self_trains = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._device = choose_device(self.params.runtime.device, self.params.model)
        self._histories: dict[int, History] = {}

    @staticmethod
    def is_wanted(params: Params) -> bool:
        return params.model.kind in NETWORK_KINDS

    def fit(self, fold: Fold) -> NetworkPart:
        """The last fit runs for the middle one of the folds' best epochs."""
        params, task, tables = self.params, self.dataset.task, self.dataset.embeddings.channels
        seconds = params.runtime.checkpoint_seconds
        saving = Saving(self.checkpoints, fold.name_of(self.name), seconds)
        with torch.random.fork_rng([]):
            torch.manual_seed(params.train.seed)
            channels = [Channel(torch.tensor(table), rows) for table, rows in tables.values()]
            network = build_network(params.model, channels, len(task.classes)).to(self._device)
            network.output.bias.data.copy_(torch.from_numpy(task.prior(self.dataset.train.targets)))
            settings = [params.channels[name] for name in tables]
            trainer = Trainer(network, task, settings, params.train, saving)
            if fold.held:
                self._histories[fold.number] = trainer.fit(fold.train, fold.held)
            else:
                trainer.fit(fold.train, None, median_high(h.best for h in self._histories.values()))
        precision = choose_precision(params.train.precision, self._device)
        return NetworkPart(network, self.dataset.dev.limits, precision)

    def is_worth_refitting(self, plan: Plan) -> bool:
        share = len(self.dataset.dev) / (len(self.dataset.train) + len(self.dataset.dev))
        return plan.is_crossed or share > _DEV_WORTH_A_NEW_NETWORK

    def curve(self) -> list[Epoch]:
        """The mean of the folds'."""
        epochs = zip(*(history.epochs for history in self._histories.values()), strict=False)
        means = (np.mean([astuple(epoch)[1:] for epoch in own], 0).tolist() for own in epochs)
        return [Epoch(number, *own) for number, own in enumerate(means, 1)]
