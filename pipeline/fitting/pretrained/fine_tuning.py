"""Fine-tuning one encoder of a part, under the head that was fitted to its frozen vectors."""

import math
import time
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.devices import seed_dropout, upload
from seqcnn.model.log import log, progress
from seqcnn.model.pretrained.encoder import Encoder
from seqcnn.model.pretrained.part import PretrainedPart
from seqcnn.model.settings import TrainSettings
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Examples
from seqcnn.model.training.loss import mean_loss
from seqcnn.model.training.optimizer import WeightOptimizer
from seqcnn.model.training.trainer import Saving
from seqcnn.pipeline.encoders.budget import affordable
from seqcnn.pipeline.encoders.encodings import Encodings

_EPOCHS, _RATE, _WARM_UP, _SMOOTHING = 4, 1e-4, 0.1, 0.05
_TEXTS_IN_A_STEP, _TOKENS_IN_A_STEP, _FEWEST_STEPS = 32, 4096, 20
_ALWAYS_TRAINED = 12_000_000
"""So many weights from the top are trained, or the top half if that is more."""


def plan_steps(
    encoder: Encoder, examples: Examples, operations: float, seed: int
) -> list[Integers]:
    """Batches of like length, as many as `operations` pay for, or none if those are too few."""
    random, tokens = np.random.default_rng(seed), encoder.tokens(examples)
    visits = np.concatenate([random.permutation(len(examples)) for _ in range(_EPOCHS)])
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
    """It trains the first of the part's encoders. The others and the head stay as they are."""

    def __init__(self, part: PretrainedPart, task: Task, encodings: Encodings, saving: Saving):
        self._part, self._task, self._encodings, self._saving = part, task, encodings, saving
        self._encoder = part.encoders[0]
        self._network = self._encoder.new_network().to(encodings.device).requires_grad_(False)
        self._weights = _top(self._network.layer_weights(), _trained_count(self._encoder))
        self._optimizer = WeightOptimizer(self._weights, TrainSettings(weight_decay=0.01))

    def fit(self, examples: Examples, steps: list[Integers], seed: int) -> PretrainedPart:
        seen, device = np.unique(np.concatenate(steps)), self._encodings.device
        examples, head, size = examples.only(seen), self._part.head, self._encoder.features
        subwords = self._encoder.subwords(examples.texts)
        slopes = upload((head.scale[:, None] * head.weights)[:size], device)
        rest, targets = self._other_scores(examples), self._smoothed(examples)
        self._network.train()
        saved_at = time.monotonic()
        for step in progress(range(self._resume(), len(steps)), "Fine-tuning"):
            rows, done = np.searchsorted(seen, steps[step]), (step + 0.5) / len(steps)
            seed_dropout(int(np.random.default_rng([seed, step]).integers(2**63)), device)
            vectors = self._network.read(subwords.take(rows), self._encodings.precision)
            logits = vectors @ slopes + upload(rest[rows], device)
            loss = mean_loss(logits, upload(targets[rows], device), self._task)
            gradients = torch.autograd.grad(loss, self._weights, materialize_grads=True)
            rate = _RATE * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            self._optimizer.step(list(gradients), rate)
            if time.monotonic() - saved_at > self._saving.seconds:
                self._save(step + 1)
                saved_at = time.monotonic()
        tuned = Encoder.of(self._encoder.name, self._encoder.settings, self._network.cpu())
        return replace(self._part, encoders=[tuned, *self._part.encoders[1:]])

    def _other_scores(self, examples: Examples) -> Floats:
        """[documents, classes]: all of the head's scores but the first encoder's term."""
        head, others = self._part.head, self._part.encoders[1:]
        own = np.zeros((len(examples), self._encoder.features), np.float32)
        vectors = np.hstack([own, *(self._encodings.embed(e, examples.texts) for e in others)])
        return (vectors - head.centre) * head.scale @ head.weights + head.bias

    def _smoothed(self, examples: Examples) -> Floats:
        targets = examples.targets.astype(np.float32)
        return (1 - _SMOOTHING) * targets + _SMOOTHING * targets.mean(0)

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
