"""A sentence encoder as it is stored. Until it encodes, it needs no torch."""

import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self
from zipfile import ZipFile, ZipInfo

import numpy as np

from seqcnn.model.compute.arrays import Floats
from seqcnn.model.part import State
from seqcnn.model.pretrained.subwords import Subwords, SubwordSettings
from seqcnn.model.text.batch import Batch

if TYPE_CHECKING:
    from seqcnn.model.pretrained.network import EncoderNetwork

SUFFIXES = ".json", ".txt", ".model", ".safetensors"
"""Of the only files that are fetched or opened. Code and pickles have others."""
_SUBWORDS_FOR_A_WORD, _SPECIAL_TOKENS = 1.2, 3
_FACTS = "name", "features", "weights"
_subwords = lru_cache(2)(Subwords)
"""A fine-tuned encoder shares its original's. A multilingual tokenizer takes 300 MB."""


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    name: str
    """Where it came from: a hub name with its revision, or the name of a folder."""
    settings: SubwordSettings
    features: int
    weights: int
    """How many its layers have, without the tables of tokens and positions."""
    archive: bytes
    """A zip file of a sentence-transformers folder, which later releases of that library open."""

    @classmethod
    def of(cls, name: str, settings: SubwordSettings, network: EncoderNetwork) -> Self:
        """This uses the network up."""
        features, weights = network.features, sum(own.numel() for own in network.layer_weights())
        with TemporaryDirectory() as folder, ZipFile(archive := io.BytesIO(), "w") as files:
            network.save(Path(folder))
            for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                undated = ZipInfo(path.relative_to(folder).as_posix())
                files.writestr(undated, path.read_bytes())
        return cls(name, settings, features, weights, archive.getvalue())

    def embed(self, texts: Sequence[str]) -> Floats:
        """[texts, features]"""
        return self.network.embed(self.subwords(texts))

    def tokens(self, batch: Batch) -> Floats:
        """[documents]: about how many it reads."""
        subwords = _SUBWORDS_FOR_A_WORD * batch.lengths
        return subwords.clip(max=self.settings.max_tokens) + _SPECIAL_TOKENS

    def operations(self, batch: Batch) -> Floats:
        """[documents]: each token takes a product and a sum for each weight."""
        return 2 * self.weights * self.tokens(batch)

    @cached_property
    def subwords(self) -> Subwords:
        tokenizer_json = ZipFile(io.BytesIO(self.archive)).read("tokenizer.json")
        return _subwords(tokenizer_json.decode(), self.settings)

    @cached_property
    def network(self) -> EncoderNetwork:
        from seqcnn.model.pretrained.network import EncoderNetwork  # It takes seconds to import.

        with TemporaryDirectory() as folder, ZipFile(io.BytesIO(self.archive)) as files:
            files.extractall(folder, [name for name in files.namelist() if name.endswith(SUFFIXES)])
            return EncoderNetwork(Path(folder), self.subwords.opening)

    def take_network(self) -> EncoderNetwork:
        """For the caller to change. The encoder opens another if it needs one again."""
        network = self.network
        del vars(self)["network"]
        return network

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy opens its own network."""
        return Encoder, (self.name, self.settings, self.features, self.weights, self.archive)


def save_encoders(encoders: Sequence[Encoder]) -> State:
    described = [
        {key: getattr(own, key) for key in _FACTS} | {"subwords": asdict(own.settings)}
        for own in encoders
    ]
    archives = (np.frombuffer(encoder.archive, np.uint8) for encoder in encoders)
    return State({"encoders": described}, {f"encoder.{n}": own for n, own in enumerate(archives)})


def load_encoders(state: State) -> list[Encoder]:
    return [
        Encoder(
            **{key: own[key] for key in _FACTS},
            settings=SubwordSettings.from_json(own["subwords"]),
            archive=state.arrays[f"encoder.{number}"].tobytes(),
        )
        for number, own in enumerate(state.settings["encoders"])
    ]
