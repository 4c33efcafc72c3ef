"""Paragraph Vectors (Le and Mikolov, 2014) by gensim, in the distributed bag-of-words form."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from seqcnn.model.arrays import Floats, Integers
from seqcnn.model.documents import Documents
from seqcnn.model.errors import require

_INFERENCE_RATES = np.linspace(0.1, 0.005, 6)
_HIGHEST_RATE, _LOWEST_RATE = 0.05, 0.001


@dataclass(frozen=True)
class ParagraphVectors:
    words: Integers
    counts: Integers
    weights: Floats
    """[words, dim], in gensim's order: those by which a document's vector predicts its words."""

    @classmethod
    def learn(
        cls,
        corpus: Documents,
        words: Integers,
        dim: int,
        epochs: int,
        progress: Callable[[Sequence[int], str], Iterable[int]],
    ) -> Self:
        """On one thread, because with more no two runs agree."""
        counts = np.bincount(corpus.ids)[words]
        model, random = _doc2vec(words, counts, dim, len(corpus)), np.random.default_rng(0)
        from gensim.models.doc2vec import TaggedDocument

        rates = np.linspace(_HIGHEST_RATE, _LOWEST_RATE, epochs + 1)
        for epoch in progress(range(epochs), "Paragraph Vectors"):
            order = random.permutation(len(corpus))
            tagged = map(TaggedDocument, _word_lists(corpus, order), order[:, None].tolist())
            start, end = rates[epoch : epoch + 2]
            model.alpha = start  # Or gensim warns that the rate rose.
            model.train(
                tagged, total_examples=len(corpus), epochs=1, start_alpha=start, end_alpha=end
            )
        return cls(words, counts, model.syn1neg)

    def __call__(self, documents: Documents) -> Floats:
        """[documents, dim]. gensim's own `infer_vector` gives another vector every time."""
        model, vectors = self._model, np.zeros((len(documents), self.weights.shape[1]), np.float32)
        from gensim.models.doc2vec import train_document_dbow

        for row, words in enumerate(_word_lists(documents, np.arange(len(documents)))):
            model.random.seed(0)
            for rate in _INFERENCE_RATES:
                train_document_dbow(
                    model, words, [row], rate, learn_hidden=False, doctag_vectors=vectors
                )
        return vectors

    @cached_property
    def _model(self) -> Any:
        model = _doc2vec(self.words, self.counts, self.weights.shape[1], 1)
        model.syn1neg = self.weights.copy()
        return model


def _doc2vec(words: Integers, counts: Integers, dim: int, documents: int) -> Any:
    require("gensim", "The kind paragraph_vectors")
    from gensim.models import Doc2Vec

    model = Doc2Vec(dm=0, vector_size=dim, min_count=1, sample=1e-3, workers=1, seed=0)
    model.dv.index_to_key = list(range(documents))
    model.build_vocab_from_freq(dict(zip(words.tolist(), counts.tolist(), strict=True)))
    return model


def _word_lists(documents: Documents, rows: Integers) -> Iterator[list[int]]:
    offsets = documents.token_offsets
    return (documents.ids[offsets[row] : offsets[row + 1]].tolist() for row in rows)
