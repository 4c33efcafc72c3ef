"""Counting co-occurrences, and dealing them into tiles that can be trained side by side."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from seqcnn.model.arrays import Floats, Integers
from seqcnn.model.documents import Documents

BANDS = 64
"""Word w lies in band w % BANDS. A tile pairs one band of words with one of contexts."""
_GAP = -1


@dataclass(frozen=True)
class Band:
    """The pairs of one band of words, by tile, and shuffled within each tile."""

    words: Integers
    contexts: Integers
    counts: Floats
    tile_offsets: Integers


class Concordance:
    """The running text, and where each word stands in it.

    Ids from `words` up are left out, as in Stanford's GloVe: the window closes over them.
    """

    def __init__(self, corpus: list[Documents], words: int, window: int) -> None:
        self.words, self.window = words, window
        texts = [_running_text(part.ids, part.token_offsets, words, window) for part in corpus]
        self._text = np.concatenate(texts)
        self._positions = np.empty(len(self._text), np.min_scalar_type(max(len(self._text), 2**31)))
        self._offsets = _index(self._text, words, self._positions)

    def count(self, band: int, seed: int) -> Band:
        """A pair at distance d adds 1/d, on both sides, within one document."""
        pairs = _count(self._text, self._positions, self._offsets, band, self.window)
        order = np.random.default_rng([seed, band]).permutation(len(pairs[0]))
        return Band(*_deal(*pairs, order))


@njit(cache=True)
def _running_text(ids: Integers, token_offsets: Integers, words: int, window: int) -> Integers:
    """The kept words, with a gap as wide as the window around every document."""
    text = np.full(len(ids) + window * len(token_offsets), _GAP, np.int32)
    end = window
    for document in range(len(token_offsets) - 1):
        for word in ids[token_offsets[document] : token_offsets[document + 1]]:
            if word < words:
                text[end] = word
                end += 1
        end += window
    return text[:end]


@njit(cache=True)
def _index(text: Integers, words: int, positions: Integers) -> Integers:
    """Fills in `positions`, sorted by word, and returns each word's offset into them."""
    offsets = np.zeros(words + 1, np.int64)
    for word in text:
        offsets[word + 1] += word != _GAP
    offsets = np.cumsum(offsets)
    free = offsets.copy()
    for position, word in enumerate(text):
        if word != _GAP:
            positions[free[word]] = position
            free[word] += 1
    return offsets


@njit(cache=True, nogil=True)
def _count(
    text: Integers, positions: Integers, offsets: Integers, band: int, window: int
) -> tuple[Integers, Integers, Floats]:
    vocabulary = len(offsets) - 1
    most = np.minimum(np.diff(offsets)[band::BANDS] * 2 * window, vocabulary).sum() + 1
    words, contexts = np.empty(most, np.int32), np.empty(most, np.int32)
    counts = np.empty(most, np.float32)
    distances = np.abs(np.arange(-window, window + 1))
    weights = (distances > 0) / np.maximum(distances, 1)
    row = np.zeros(vocabulary + 1)
    end = 0
    for word in range(band, vocabulary, BANDS):
        start = end
        row[_GAP] = 1  # Never new, and so never listed.
        for position in positions[offsets[word] : offsets[word + 1]]:
            for place, weight in enumerate(weights):
                context = text[np.int64(position) - window + place]
                contexts[end] = context
                end += (row[context] == 0) & (weight > 0)
                row[context] += weight
        for pair in range(start, end):
            words[pair], counts[pair] = word, row[contexts[pair]]
            row[contexts[pair]] = 0
    return words[:end], contexts[:end], counts[:end]


@njit(cache=True, nogil=True)
def _deal(
    words: Integers, contexts: Integers, counts: Floats, order: Integers
) -> tuple[Integers, Integers, Floats, Integers]:
    offsets = np.zeros(BANDS + 1, np.int64)
    for context in contexts:
        offsets[context % BANDS + 1] += 1
    offsets = np.cumsum(offsets)
    free, dealt = offsets.copy(), np.empty_like(order)
    for pair in order:
        tile = contexts[pair] % BANDS
        dealt[free[tile]] = pair
        free[tile] += 1
    return words[dealt], contexts[dealt], counts[dealt], offsets
