"""Fine-tuning an encoder, under a head that was fitted to its frozen vectors and stays fixed."""

import math
import time
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.compute.devices import seed_dropout, upload
from seqcnn.model.log import log, progress
from seqcnn.model.pretrained.encoder import Encoder
from seqcnn.model.pretrained.head import Head
from seqcnn.model.settings import TrainSettings
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Examples
from seqcnn.model.training.loss import mean_loss
from seqcnn.model.training.optimizer import WeightOptimizer, linear_schedule
from seqcnn.model.training.trainer import Saving
from seqcnn.pipeline.encoders.budget import affordable
from seqcnn.pipeline.encoders.encodings import Encodings

EPOCHS = 4
_RATE, _WARM_UP, _SMOOTHING = 1e-4, 0.1, 0.05
_TEXTS_IN_A_STEP, _TOKENS_IN_A_STEP, _FEWEST_STEPS = 32, 2048, 20
_TOKENS_IN_MEMORY = 768
"""A step's gradients are summed over pieces of this size."""
_ALWAYS_TRAINED = 12_000_000
"""So many weights from the top are trained, or the top half if that is more."""


def plan_steps(
    encoder: Encoder, examples: Examples, operations: float, seed: int
) -> list[Integers]:
    """Batches of like length, as many as `operations` pay for, or none if those are too few."""
    random, tokens = np.random.default_rng(seed), encoder.tokens(examples)
    visits = np.concatenate([random.permutation(len(examples)) for _ in range(EPOCHS)])
    costs = (2 * encoder.weights + 4 * _trained_count(encoder)) * tokens
    visits, steps = affordable(costs, operations, visits), list[Integers]()
    for epoch in np.split(visits, range(len(examples), len(visits), len(examples))):
        ordered = epoch[np.argsort(tokens[epoch] * random.uniform(0.8, 1.2, len(epoch)))]
        filled = np.maximum(tokens[ordered] / _TOKENS_IN_A_STEP, 1 / _TEXTS_IN_A_STEP).cumsum()
        even = np.linspace(0, filled[-1], math.ceil(filled[-1]) + 1)[1:-1]
        batches = list(filter(len, np.split(ordered, np.searchsorted(filled, even))))
        steps += [batches[n] for n in random.permutation(len(batches))]
    return steps if len(steps) >= _FEWEST_STEPS else []


class FineTuner:
    """Reseeds torch's generator, so a caller that needs it kept should fork it."""

    def __init__(self, encoder: Encoder, task: Task, encodings: Encodings, saving: Saving) -> None:
        self._encoder, self._task, self._saving = encoder, task, saving
        self._device, self._precision = encodings.device, encodings.precision
        self._network = encoder.take_network().to(self._device).requires_grad_(False).train()
        self._weights = _top(self._network.layer_weights(), _trained_count(encoder))
        self._optimizer = WeightOptimizer(self._weights, TrainSettings(weight_decay=0.01))

    def fit(self, head: Head, examples: Examples, steps: list[Integers], seed: int) -> Encoder:
        seen, device = np.unique(np.concatenate(steps)), self._device
        examples = examples.only(seen)
        subwords, targets = self._encoder.subwords(examples.texts), examples.targets
        targets = ((1 - _SMOOTHING) * targets + _SMOOTHING * targets.mean(0)).astype(np.float32)
        centre, scale, weights, bias = (upload(own, device) for own in vars(head).values())
        lengths, saved_at = np.diff(subwords.token_offsets), time.monotonic()
        for step in progress(range(self._resume(), len(steps)), "Fine-tuning"):
            rows, done = np.searchsorted(seen, steps[step]), (step + 0.5) / len(steps)
            seed_dropout(int(np.random.default_rng([seed, step]).integers(2**63)), device)
            for own in self._weights:
                own.grad = torch.zeros_like(own) if own.grad is None else own.grad.zero_()
            pieces = math.ceil(lengths[rows].sum() / _TOKENS_IN_MEMORY)
            for piece in filter(len, np.array_split(rows, pieces)):
                vectors = self._network.read(subwords.take(piece), self._precision)
                logits = (vectors - centre) * scale @ weights + bias
                loss = mean_loss(logits, upload(targets[piece], device), self._task)
                (loss * len(piece) / len(rows)).backward()
            gradients = [cast(Tensor, own.grad) for own in self._weights]
            self._optimizer.step(gradients, _RATE * linear_schedule(done, _WARM_UP))
            if time.monotonic() - saved_at > self._saving.seconds:
                self._save(step + 1)
                saved_at = time.monotonic()
        return Encoder.of(self._encoder.name, self._encoder.settings, self._network.cpu().eval())

    def _save(self, step: int) -> None:
        if checkpoints := self._saving.checkpoints:
            weights = [own.detach().cpu().numpy() for own in self._weights]
            checkpoints.save(self._saving.name, [step, weights, self._optimizer.state()])

    def _resume(self) -> int:
        """Returns how many steps are done."""
        checkpoints = self._saving.checkpoints
        if not (checkpoints and (state := checkpoints.load(self._saving.name))):
            return 0
        step, weights, optimizer = state
        for own, saved in zip(self._weights, weights, strict=True):
            own.data.copy_(torch.from_numpy(saved))
        self._optimizer.restore(optimizer)
        log.info(f"Resuming the fine-tuning after {step} steps")
        return step


def _trained_count(encoder: Encoder) -> int:
    return min(encoder.weights, max(encoder.weights // 2, _ALWAYS_TRAINED))


def _top(weights: list[nn.Parameter], count: int) -> list[Tensor]:
    from_top = np.cumsum([own.numel() for own in reversed(weights)])
    return [own.requires_grad_() for own in weights[-np.count_nonzero(from_top <= count) :]]
