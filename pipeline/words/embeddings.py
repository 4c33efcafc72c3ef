"""A classifier's words, and each channel's vectors for those of them that it covers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from safetensors.numpy import load_file

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.files import read_json, write_arrays, write_json
from seqcnn.model.log import progress
from seqcnn.model.text.vocabulary import Vocabulary, fold
from seqcnn.pipeline.config.params import Channel
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.vectors import WordVectors, read_pretrained

_ARRAYS, _WORDS = "channels.safetensors", "words.json"
_WHITENING_WORDS = 10_000


@dataclass(frozen=True)
class Embeddings:
    vocabulary: Vocabulary
    channels: Mapping[str, tuple[Floats, Integers]]
    """Each channel's table, and the row of it for each word. The first is the unknown word's."""

    @classmethod
    def build(
        cls,
        counts: WordCounts,
        own: Mapping[str, WordVectors],
        channels: Mapping[str, Channel],
        lowercase: bool,
    ) -> Self:
        """A pretrained channel brings words that the corpus lacks, so new texts profit from them.

        `own` has the vectors that were learnt from the corpus, by source. A word that no channel
        has is kept if two documents have it, for the linear model.
        """
        sources = [_read(c, own, lowercase) for c in progress(channels.values(), "Reading vectors")]
        words = counts.at_least(2) + [word for source in sources for word in source.words]
        vocabulary = Vocabulary(list(dict.fromkeys(words)), lowercase)
        tables = {}
        for name, source in zip(channels, sources, strict=True):
            rows = np.zeros(len(vocabulary), np.int32)
            rows[vocabulary.ids(source.words)] = np.arange(1, len(source.words) + 1)
            unknown = source.vectors[-100:].mean(0)  # It starts among the rarest words.
            tables[name] = np.vstack([unknown, source.vectors]), rows
        return cls(vocabulary, tables)

    def coverage(self, counts: WordCounts, channel: str) -> float:
        """The share of the corpus's tokens for which the channel has a vector."""
        covered = self.channels[channel][1][self.vocabulary.ids(counts.words)] > 0
        return float(counts.counts[covered].sum() / counts.counts.sum())

    def save(self, folder: Path) -> None:
        named = self.channels.items()
        write_arrays(folder / _ARRAYS, {f"{n}.{i}": own[i] for n, own in named for i in (0, 1)})
        vocabulary = self.vocabulary.words, self.vocabulary.lowercase
        write_json(folder / _WORDS, {"channels": list(self.channels), "vocabulary": vocabulary})

    @classmethod
    def open(cls, folder: Path) -> Self:
        arrays, stored = load_file(folder / _ARRAYS), read_json(folder / _WORDS)
        tables = {name: (arrays[f"{name}.0"], arrays[f"{name}.1"]) for name in stored["channels"]}
        return cls(Vocabulary(*stored["vocabulary"]), tables)


def _read(channel: Channel, own: Mapping[str, WordVectors], lowercase: bool) -> WordVectors:
    source = own.get(channel.source) or read_pretrained(channel.source, channel.max_words)
    # Of `Apple` and `apple`, take the one that is spelled as the word is, or else the commoner.
    rows: dict[str, int] = {}
    words = fold(pa.array(source.words[: channel.max_words]), lowercase).to_pylist()
    for row, word in enumerate(words):
        if word not in rows or word == source.words[row] != source.words[rows[word]]:
            rows[word] = row
    vectors = source.vectors[list(rows.values())]
    if channel.whiten is not None:
        vectors = _whiten(vectors, channel.whiten)
    return WordVectors(list(rows), vectors)


def _whiten(vectors: Floats, strength: float) -> Floats:
    """A few directions, such as frequency, hold most of the spread, and would drown the others."""
    directions = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
    directions -= directions[:_WHITENING_WORDS].mean(0)
    _, spread, axes = np.linalg.svd(directions[:_WHITENING_WORDS], full_matrices=False)
    scales = (spread / (spread[0] + 1e-12)).clip(0.01) ** -strength
    return directions @ (axes.T * scales @ axes).astype(np.float32)
