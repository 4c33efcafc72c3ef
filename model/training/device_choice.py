"""Which device trains the network."""

from dataclasses import replace

import numpy as np
import torch

from seqcnn.model.errors import InputError
from seqcnn.model.networks import build_network
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.settings import ChannelSettings, NetworkSettings, TrainSettings
from seqcnn.model.task import Task
from seqcnn.model.text.documents import Documents
from seqcnn.model.training.updates import Updater

_WORDS, _STEPS, _TOLERANCE = 20, 3, 0.01
_DROPOUTS = "vector_dropout", "pooled_dropout", "gru_dropout", "maxout_dropout"


def choose_device(name: str, network: NetworkSettings | None = None) -> torch.device:
    """`auto` is the CPU, unless there is a GPU on which the network learns as it does there."""
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        settings = network or NetworkSettings()
        fit = (gpu for gpu in found if found[gpu] and learns_alike(gpu, settings))
        name = next(fit, "cpu")
    elif not found.get(name, True):
        raise InputError(f"torch finds no {name} device here. Set runtime.device to auto or cpu.")
    return torch.device(name)


def learns_alike(device: str, settings: NetworkSettings) -> bool:
    """Whether a few steps there give the CPU's losses."""
    expected = _losses("cpu", settings)
    try:
        return np.allclose(_losses(device, settings), expected, _TOLERANCE)
    except Exception:  # A missing kernel or a dropped card fails in ways that torch does not list.
        return False


def _losses(device: str, settings: NetworkSettings) -> list[float]:
    settings = replace(settings, **dict.fromkeys(_DROPOUTS, 0))  # type: ignore[arg-type]
    documents = Documents(np.arange(_WORDS), np.array([0, 1, 9, 12, _WORDS]), np.array([0, 3, 4]))
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        channel = Channel(torch.randn(_WORDS, 8), np.arange(_WORDS))
        network = build_network(settings, [channel], 2).to(device)
        task = Task(["a", "b"], multilabel=False)
        updater = Updater(network, task, [ChannelSettings()], TrainSettings(precision="fp32"))
        step = documents, np.eye(2, dtype=bool), (1e-3, 1e-2), np.random.default_rng(0)
        return [updater.step(*step).item() for _ in range(_STEPS)]
