"""The smallest sentences x words that cuts few enough of the words."""

import numpy as np

from seqcnn.model.compute.arrays import Floats, Integers, positions_in_rows
from seqcnn.model.text.documents import Documents, Limits
from seqcnn.pipeline.config.params import Padding


def word_loss(documents: Documents, limits: Limits) -> float:
    """The share of the words that the two cuts lose together."""
    lengths = np.diff(documents.sentence_offsets)
    if limits.sentences is not None:
        lengths = lengths[positions_in_rows(documents.document_offsets) < limits.sentences]
    return 1 - int(np.clip(lengths, 0, limits.words).sum()) / len(documents.ids)


def choose_limits(documents: Documents, settings: Padding) -> Limits:
    """Sizes set by hand are obeyed. If one of them alone loses too much, the other cuts nothing."""
    lengths = np.diff(documents.sentence_offsets)
    positions = positions_in_rows(documents.document_offsets)
    most_lost = max(0, int(np.ceil(settings.max_word_loss * len(documents.ids))) - 1)
    needed = len(documents.ids) - most_lost

    def fewest_sentences(words: int | None) -> int:
        return _first_to_reach(np.bincount(positions, np.clip(lengths, 0, words)).cumsum(), needed)

    def fewest_words(histogram: Integers) -> int:
        at_least = histogram[::-1].cumsum()[::-1][1:]
        return _first_to_reach(at_least.cumsum(), needed)

    if settings.words:
        return Limits(settings.sentences or fewest_sentences(settings.words), settings.words)
    sentences = settings.sentences or fewest_sentences(None)
    words = fewest_words(np.bincount(lengths[positions < sentences]))
    if settings.sentences:
        return Limits(sentences, words)

    # Each further sentence lets the words shrink, until no area can be smaller than the best.
    histogram = np.bincount(lengths[positions < sentences].clip(max=words), minlength=words + 1)
    by_position = lengths[np.argsort(positions, kind="stable")].clip(max=words)
    ends = np.bincount(positions).cumsum()
    least_words = fewest_words(np.bincount(lengths))
    for more in range(sentences + 1, len(ends) + 1):
        if more * least_words >= sentences * words:
            break
        np.add.at(histogram, by_position[ends[more - 2] : ends[more - 1]], 1)
        if more * (fewer := fewest_words(histogram)) < sentences * words:
            sentences, words = more, fewer
    return Limits(sentences, words)


def _first_to_reach(kept: Integers | Floats, needed: int) -> int:
    """The smallest size that keeps `needed` words, where size n keeps `kept[n - 1]`."""
    return min(int(np.searchsorted(kept, needed)) + 1, len(kept))
