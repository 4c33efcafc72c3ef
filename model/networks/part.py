"""A network as a part of a classifier."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Self

import numpy as np
import torch

from seqcnn.model.compute.arrays import Floats
from seqcnn.model.compute.devices import to_arrays, to_tensors
from seqcnn.model.export.graph import Graph
from seqcnn.model.networks import Network, build_network, onnx
from seqcnn.model.networks.attribution import network_credit
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.part import Part, State
from seqcnn.model.settings import NetworkSettings
from seqcnn.model.text.batch import Batch, Passage
from seqcnn.model.text.documents import Limits


@dataclass
class NetworkPart(Part):
    network: Network
    limits: Limits
    """How much of a document it reads."""
    precision: torch.dtype = torch.float32

    def score(self, batch: Batch) -> Floats:
        return self.network.score(batch.documents, batch.rows, self.limits, self.precision).numpy()

    def save(self) -> State:
        network = self.network
        sizes = {f.name: getattr(network.settings, f.name) for f in fields(NetworkSettings)}
        counts = {"channels": len(network.channels), "limits": asdict(self.limits)}
        rows = {f"rows.{n}": channel.rows for n, channel in enumerate(network.channels)}
        return State(sizes | counts, to_arrays(network.state_dict()) | rows)

    @classmethod
    def load(cls, state: State) -> Self:
        """No setting comes from a default, which a later release may change."""
        stored, arrays = state
        settings = NetworkSettings(**{f.name: stored[f.name] for f in fields(NetworkSettings)})
        settings = replace(settings, ngrams=tuple(settings.ngrams))
        rows = [arrays.pop(f"rows.{n}") for n in range(stored["channels"])]
        weights = to_tensors(arrays)
        channels = [Channel(weights[f"vectors.{n}.table"], own) for n, own in enumerate(rows)]
        with torch.random.fork_rng([]):  # Loading leaves the caller's random numbers as they were.
            network = build_network(settings, channels, len(weights["output.bias"]))
        network.load_state_dict(weights, assign=True)
        return cls(network, Limits(**stored["limits"]))

    def freeze(self) -> None:
        self.precision = torch.float32
        self.network.fix_weights()

    def explain(self, passage: Passage, contrast: Floats) -> Floats:
        if not len(passage.documents.ids):
            return np.zeros(0)
        return network_credit(self.network, passage.documents, self.limits, contrast)

    def embed(self, batch: Batch) -> Floats:
        return self.network.embed(batch.documents, batch.rows, self.limits).numpy()

    def export(self, graph: Graph) -> str:
        if self.network.settings.kind not in onnx.EXPORTABLE:
            return super().export(graph)
        return onnx.network_logits(graph, self.network)
