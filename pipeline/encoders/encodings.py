"""The encoders, with their vectors for as many of the corpus's texts as the time allows."""

from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import torch
from safetensors.numpy import load_file

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.devices import choose_precision
from seqcnn.model.files import read_json, write_arrays, write_json
from seqcnn.model.log import log, progress
from seqcnn.model.part import State
from seqcnn.model.pretrained.encoder import Encoder, load_encoders, save_encoders
from seqcnn.model.text.batch import Batch
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.model.training.device_choice import choose_device
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.encoders.budget import Budget, affordable
from seqcnn.pipeline.words.shards import read_texts
from seqcnn.pipeline.words.splits import PARTS
from seqcnn.pipeline.workspace.paths import Paths

_DESCRIPTION, _ARCHIVES, _VECTORS = "encoders.json", "encoders.safetensors", "vectors.safetensors"
_TEXTS_IN_A_CHECKPOINT = 1024


@dataclass
class Encodings:
    encoders: list[Encoder]
    device: torch.device
    precision: torch.dtype
    rows: dict[str, Integers] = field(default_factory=dict)
    """Of each part, those that are encoded."""
    _known: MutableMapping[Encoder, dict[str, Floats]] = field(default_factory=WeakKeyDictionary)
    """It must not keep alive a fine-tuned encoder that was turned down."""

    @classmethod
    def of(cls, encoders: list[Encoder], params: Params) -> Self:
        device = choose_device(params.runtime.device)
        return cls(encoders, device, choose_precision(params.train.precision, device))

    @classmethod
    def open(cls, paths: Paths, params: Params) -> Self:
        self = cls.of(open_encoders(paths.encoders), params)
        arrays = load_file(paths.encoders / _VECTORS)
        for part in PARTS:
            self.rows[part] = arrays[part]
            texts = read_texts(paths, part, arrays[part])
            for number, encoder in enumerate(self.encoders):
                self._keep(encoder, texts, arrays[f"{part}.{number}"])
        return self

    def embed(self, encoder: Encoder, texts: Sequence[str]) -> Floats:
        """[texts, features]. No text is encoded twice."""
        known = self._known.setdefault(encoder, {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            network = encoder.network.to(self.device)
            self._keep(encoder, new, network.embed(encoder.subwords(new), self.precision))
            network.cpu()
        return np.array([known[text] for text in texts], np.float32).reshape(-1, encoder.features)

    def encode(self, parts: Mapping[str, Batch], budget: Budget, checkpoints: Checkpoints) -> None:
        """The parts get the time in their order. No label has a say in which texts get it."""
        left = budget.encoding
        for part, whole in parts.items():
            costs = np.sum([encoder.operations(whole) for encoder in self.encoders], 0)
            rows = self.rows[part] = np.sort(affordable(costs, left))
            left -= costs[rows].sum()
            texts = whole.only(rows).texts
            for first in progress(range(0, len(rows), _TEXTS_IN_A_CHECKPOINT), f"Encoding {part}"):
                block, name = texts[first : first + _TEXTS_IN_A_CHECKPOINT], f"{part} from {first}"
                if not (vectors := checkpoints.load(name)):
                    vectors = [self.embed(encoder, block) for encoder in self.encoders]
                    checkpoints.save(name, vectors)
                for encoder, own in zip(self.encoders, vectors, strict=True):
                    self._keep(encoder, block, own)
            if len(whole):
                log.info(f"Encoded {len(rows):,} of {len(whole):,} {part} texts")

    def save(self, folder: Path, parts: Mapping[str, Batch]) -> None:
        settings, archives = save_encoders(self.encoders)
        write_json(folder / _DESCRIPTION, settings)
        write_arrays(folder / _ARCHIVES, archives)
        vectors = {
            f"{part}.{number}": self.embed(encoder, whole.only(self.rows[part]).texts)
            for part, whole in parts.items()
            for number, encoder in enumerate(self.encoders)
        }
        write_arrays(folder / _VECTORS, self.rows | vectors)

    def _keep(self, encoder: Encoder, texts: Sequence[str], vectors: Floats) -> None:
        self._known.setdefault(encoder, {}).update(zip(texts, vectors, strict=True))


def open_encoders(folder: Path) -> list[Encoder]:
    return load_encoders(State(read_json(folder / _DESCRIPTION), load_file(folder / _ARCHIVES)))
