"""Paragraph Vectors (Le and Mikolov, 2014), in the distributed bag-of-words form.

A document's vector learns to tell its own words from random ones. Stored classifiers depend on the
random numbers and on the stepped sigmoid, which are those of gensim's Doc2Vec.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import kernel
from seqcnn.model.log import progress
from seqcnn.model.text.documents import Documents

_INFERENCE_RATES = np.linspace(0.1, 0.005, 6, dtype=np.float32)
_HIGHEST_RATE, _LOWEST_RATE = 0.05, 0.001
_COMMON_SHARE, _NOISE_WORDS, _MOST_WORDS = 1e-3, 5, 10_000
_LARGEST_LOGIT, _STEPS_PER_LOGIT = 6, 83

type _Visits = tuple[Integers, Integers, Floats]
"""The document, the seed and the rate of each."""


class _Odds(NamedTuple):
    """All that follows from the words' counts."""

    rows: Integers
    """[highest id + 2]: each word's row of the weights, or -1."""
    keep: Integers
    """[words]: the chance that a pass reads the word, out of 2**32. Common words are thinned."""
    noise: Integers
    """[words]: the running sum of the chances that the word is drawn as noise."""
    sigmoid: Floats


@dataclass(frozen=True)
class ParagraphVectors:
    words: Integers
    counts: Integers
    """[words]: by these the common words are thinned."""
    noise_counts: Integers
    """[words]: by these the noise is drawn."""
    weights: Floats
    """[words, dim]: those by which a document's vector predicts its words."""
    rates: Floats
    """Of the passes in which a new document's vector is inferred."""

    @classmethod
    def learn(cls, corpus: Documents, words: Integers, dim: int, epochs: int) -> Self:
        """On one thread, because with more no two runs agree."""
        counts, weights = np.bincount(corpus.ids)[words], np.zeros((len(words), dim), np.float32)
        model = cls(words, counts, counts, weights, _INFERENCE_RATES)
        random, size = np.random.default_rng(0), len(corpus)
        vectors = (2 * random.random((size, dim), np.float32) - 1) / dim
        rates = np.linspace(_HIGHEST_RATE, _LOWEST_RATE, epochs * size, dtype=np.float32)
        texts = corpus.ids, corpus.token_offsets
        for epoch in progress(range(epochs), "Paragraph Vectors"):
            order, seeds = random.permutation(size), random.integers(2**48, size=size)
            visits = order, seeds, rates[epoch * size : (epoch + 1) * size]
            _visit(vectors, model.weights, *texts, visits, model._odds, learn_weights=True)
        return model

    def __call__(self, documents: Documents) -> Floats:
        """[documents, dim]. Every document gets the same random numbers, whatever its batch."""
        size, passes = len(documents), len(self.rates)
        vectors = np.zeros((size, self.weights.shape[1]), np.float32)
        seeds = np.random.RandomState(0).randint(2**24, size=(passes, 2)) @ [2**24, 1]
        order, rates = np.arange(size).repeat(passes), np.tile(self.rates, size)
        texts = documents.ids, documents.token_offsets
        visits = order, np.tile(seeds, size), rates
        _visit(vectors, self.weights, *texts, visits, self._odds, learn_weights=False)
        return vectors

    @cached_property
    def _odds(self) -> _Odds:
        counts, rows = self.counts, np.full(self.words.max(initial=0) + 2, -1)
        rows[self.words] = np.arange(len(self.words))
        common = _COMMON_SHARE * counts.sum()
        keep = ((np.sqrt(counts / common) + 1) * (common / counts)).clip(max=1) * (2**32 - 1)
        running = np.cumsum(self.noise_counts**0.75)
        noise = np.round(running / running[-1:] * (2**31 - 1))
        logits = np.linspace(-_LARGEST_LOGIT, _LARGEST_LOGIT, 1000, endpoint=False)
        sigmoid = (1 / (1 + np.exp(-logits))).astype(np.float32)
        return _Odds(rows, keep.astype(np.int64), noise.astype(np.int64), sigmoid)


@kernel(nogil=True, fastmath={"reassoc", "contract"})
def _visit(
    vectors: Floats,
    weights: Floats,
    ids: Integers,
    token_offsets: Integers,
    visits: _Visits,
    odds: _Odds,
    learn_weights: bool,
) -> None:
    """A visit moves its document's vector once for each word."""
    read, step = np.empty(_MOST_WORDS, np.int64), np.empty(weights.shape[1], np.float32)
    for document, state, rate in zip(*visits):  # noqa: B905
        vector, count = vectors[document], 0
        for word in ids[token_offsets[document] : token_offsets[document + 1]]:
            row = odds.rows[min(word, len(odds.rows) - 1)]
            if row >= 0 and count < _MOST_WORDS:
                read[count] = row
                draw, state = _draw(state)
                count += draw <= odds.keep[row]
        for word in read[:count]:
            step[:] = 0
            for trial in range(1 + _NOISE_WORDS):
                row = word
                if trial:
                    draw, state = _draw(state)
                    row = np.searchsorted(odds.noise, draw % odds.noise[-1])
                own, logit = weights[row], np.float32(0)
                for i in range(len(step)):
                    logit += vector[i] * own[i]
                if abs(logit) >= _LARGEST_LOGIT or (trial and row == word):
                    continue
                chance = odds.sigmoid[int((logit + _LARGEST_LOGIT) * _STEPS_PER_LOGIT)]
                slope = (np.float32(trial == 0) - chance) * rate
                for i in range(len(step)):
                    step[i] += slope * own[i]
                if learn_weights:
                    for i in range(len(step)):
                        own[i] += slope * vector[i]
            vector += step


@kernel()
def _draw(state: int) -> tuple[int, int]:
    """32 random bits and the next state, from the linear congruential generator of drand48."""
    return state >> 16, (state * 0x5DEECE66D + 11) & (2**48 - 1)
