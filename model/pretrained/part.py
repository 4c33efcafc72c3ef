"""Sentence encoders under a linear head, as a part of a classifier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from seqcnn.model.compute.arrays import Floats, rows_of_values
from seqcnn.model.export.graph import Graph
from seqcnn.model.part import Part, State
from seqcnn.model.pretrained.encoder import Encoder, load_encoders, save_encoders
from seqcnn.model.pretrained.head import Head
from seqcnn.model.pretrained.subwords import ends
from seqcnn.model.text.batch import Batch, Passage

type Embed = Callable[[Encoder, Sequence[str]], Floats]


@dataclass
class PretrainedPart(Part):
    encoders: list[Encoder]
    head: Head
    embed_with: Embed = Encoder.embed
    """Training looks up the vectors that it has already."""

    def score(self, batch: Batch) -> Floats:
        return self.head.score(self._vectors(batch.texts) * batch.has_words[:, None])

    def operations(self, batch: Batch) -> Floats:
        return np.sum([encoder.operations(batch) for encoder in self.encoders], 0)

    def save(self) -> State:
        settings, arrays = save_encoders(self.encoders)
        return State(settings, arrays | vars(self.head))

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(load_encoders(state), Head(*(state.arrays[f.name] for f in fields(Head))))

    def freeze(self) -> None:
        self.embed_with = Encoder.embed

    def explain(self, passage: Passage, contrast: Floats) -> Floats:
        """The tokens that are read share the whole score.

        A sentence gets more of it if it scores higher alone than the others do, and so does a word
        within its sentence.
        """
        [text], credit = passage.texts, np.zeros(len(passage.places))
        if not len(credit):
            return credit
        read = np.concatenate(ends(np.arange(len(credit)), self.encoders[0].settings.max_tokens))
        owners = rows_of_values(passage.documents.sentence_offsets)[read]
        _, firsts, sentence, sizes = np.unique_all(owners)
        places = passage.places[read]
        bounds = zip(places[firsts, 0], places[firsts + sizes - 1, 1], strict=True)

        def alone(texts: list[str]) -> Floats:
            distinct, which = np.unique(np.array(texts, object), return_inverse=True)
            features = self.head.features(self._vectors(distinct.tolist()))
            return (features @ self.head.weights @ contrast)[which]

        sentences = alone([text[start:end] for start, end in bounds])[sentence]
        words = alone([text[start:end] for start, end in places])
        words -= (np.bincount(sentence, words) / sizes)[sentence]
        credit[read] = (alone([text]) + sentences - sentences.mean() + words) / len(read)
        return credit

    def embed(self, batch: Batch) -> Floats:
        return self.head.features(self._vectors(batch.texts))

    def export(self, graph: Graph) -> str:
        head, first, features = self.head, 0, []
        for number, encoder in enumerate(self.encoders, 1):
            windows = f"windows_{number}"
            ids = graph.input(f"subwords_{number}", np.int64, windows, f"tokens_{number}")
            shares = graph.input(f"shares_{number}", np.float32, "documents", windows)
            vectors = graph.include(encoder.network.to_onnx(), ids)
            centre = head.centre[first : (first := first + encoder.features)]
            features.append(graph("MatMul", shares, graph("Sub", vectors, centre)))
        weights = head.scale[:, None] * head.weights
        return graph("Gemm", graph("Concat", *features, axis=1), weights, head.bias)

    def _vectors(self, texts: Sequence[str]) -> Floats:
        return np.hstack([self.embed_with(encoder, texts) for encoder in self.encoders])
