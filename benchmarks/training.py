"""The paper's network with two channels of 300, in whole steps from the mapped file."""

import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from statistics import median
from typing import Any, Literal
from unittest import mock

import torch
from harness import ROUNDS, Rows, compared, yardstick

from seqcnn.model.compute.devices import has_bf16
from seqcnn.model.networks.layers import channels, convolution, recurrence
from seqcnn.model.networks.sequential import SequentialCNN
from seqcnn.model.text.documents import Limits
from seqcnn.model.training.device_choice import choose_device
from seqcnn.model.training.optimizer import WeightOptimizer
from seqcnn.model.training.trainer import Trainer
from seqcnn.pipeline.config import params_file, presets
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.workspace.paths import Paths

type Precision = Literal["fp32", "bf16"]
STEPS = 200
WORK = {
    "Projecting the distinct words": [(convolution, "project")],
    "Summing and pooling the windows": [(convolution.kernels, "pool_windows")],
    "Routing the gradient": [(convolution.kernels, n) for n in ("route_gradient", "transpose")],
    "The two sparse products": [(convolution, "_sparse_product")],
    "The GRU's steps": [(recurrence.kernels, n) for n in ("run_gru", "unwind_gru")],
    "Looking up and updating vectors": [(SequentialCNN, "look_up"), (channels, "update_rows")],
    "RMSProp": [(WeightOptimizer, "step")],
}


def rates(arguments: Namespace) -> Rows:
    """Ours and the yardstick take turns, and each gets its median."""
    has_both = has_bf16(choose_device(arguments.device))
    modes: dict[Precision, list[str]] = (
        {"fp32": [], "bf16": ["--bf16"]} if has_both else {"fp32": []}
    )
    epochs = {precision: _epochs(arguments, precision) for precision in modes}
    ours, dense = ({precision: list[float]() for precision in modes} for _ in range(2))
    for _ in range(ROUNDS):
        for precision, flags in modes.items():
            options = "--device", arguments.device, *flags
            [result] = yardstick(arguments.shared, "dense_paper_model.py", *options)
            dense[precision].append(result["train"])
            ours[precision].append(32 * STEPS / epochs[precision]())
    for precision in modes:
        peer = median(dense["fp32"]) if precision == "fp32" else max(map(median, dense.values()))
        work = f"Training in {precision}, documents"
        yield compared(work, median(ours[precision]), "plain PyTorch", peer)


def profile(arguments: Namespace) -> Rows:
    columns = [_profile(_epochs(arguments, precision)) for precision in ("fp32", "bf16")]
    for name in columns[0]:
        yield [name, *(f"{1000 * spent[name] / STEPS:.1f}" for spent in columns)]


def _profile(epoch: Callable[[], float]) -> dict[str, float]:
    spent = dict.fromkeys(WORK, 0.0)

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start, result = time.perf_counter(), function(*arguments)
            spent[name] += time.perf_counter() - start
            return result

        return call

    with ExitStack() as patches:
        for name, functions in WORK.items():
            for owner, attribute in functions:
                timer = timed(name, getattr(owner, attribute))
                patches.enter_context(mock.patch.object(owner, attribute, timer))
        total = epoch()
    return spent | {
        "Batching, the other layers, autograd": total - sum(spent.values()),
        "All": total,
    }


def _epochs(arguments: Namespace, precision: Precision) -> Callable[[], float]:
    """Each call trains for `STEPS` more, and gives the seconds. The first such run is done here."""
    params = params_file.validate(presets.read_preset("imdb-paper"))
    dataset = Dataset.open(Paths(arguments.work / "speed/imdb"), params)
    table, rows = dataset.embeddings.channels["corpus"]
    both = [channels.Channel(torch.tensor(table), rows) for _ in range(2)]
    network = SequentialCNN(params.model, both, 2).to(arguments.device)
    settings = replace(params.train, precision=precision, max_epoch_steps=STEPS)
    trainer = Trainer(network, dataset.task, [params.channels["corpus"]] * 2, settings)
    examples, numbers = replace(dataset.train, limits=Limits(50, 50)), count(1)

    def epoch() -> float:
        start = time.perf_counter()
        trainer.fit(examples, None, next(numbers))
        return time.perf_counter() - start

    epoch()
    return epoch
