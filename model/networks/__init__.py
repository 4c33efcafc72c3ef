"""The networks. Each reads the same channels, and learns through the same trainer."""

from collections.abc import Callable, Sequence

from seqcnn.model.networks import baselines
from seqcnn.model.networks.base import Network
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.networks.sequential import SequentialCNN
from seqcnn.model.settings import NetworkSettings

__all__ = ["Network", "SequentialCNN", "build_network"]

_NETWORKS: dict[str, Callable[[NetworkSettings, Sequence[Channel], int], Network]] = {
    "sequential_cnn": SequentialCNN,
    "mean_vectors": baselines.PooledVectors,
    "max_vectors": baselines.PooledVectors,
    "concatenated_vectors": baselines.ConcatenatedVectors,
    "word_gru": baselines.WordRNN,
    "word_lstm": baselines.WordRNN,
    "kim_cnn": baselines.KimCNN,
    "transformer": baselines.Transformer,
}


def build_network(settings: NetworkSettings, channels: Sequence[Channel], classes: int) -> Network:
    return _NETWORKS[settings.kind](settings, channels, classes)
