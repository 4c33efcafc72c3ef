"""Why a classifier decides as it does: by sentence and by phrase, in the user's own text."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.errors import InputError
from seqcnn.model.task import Task
from seqcnn.model.text.documents import Documents

MAX_EXPLAINED_TOKENS = 100_000
"""The gradients of a whole text are in memory at once."""
_PHRASE_WORDS, _PHRASES = 4, 2


@dataclass(frozen=True)
class Span:
    text: str
    start: int
    end: int
    """`text` is `original[start:end]`."""
    score: float
    """What the span adds to the label's logit. A negative one speaks against the label."""


@dataclass(frozen=True)
class Sentence(Span):
    share: float
    """`score`, over the sum of all the sentences' absolute scores."""
    phrases: list[Span]


@dataclass(frozen=True)
class Explanation:
    label: str
    probability: float
    sentences: list[Sentence]


def check_length(document: Documents) -> None:
    if len(document.ids) > MAX_EXPLAINED_TOKENS:
        raise InputError(
            f"The text has {len(document.ids):,} words and punctuation marks, and an explanation "
            f"takes up to {MAX_EXPLAINED_TOKENS:,}. Explain a part of it."
        )


def contrast(probabilities: Floats, chosen: int, task: Task) -> Floats:
    """[classes]: a class wins against its rivals, each by how likely it is. Labels stand alone."""
    is_chosen = np.arange(len(probabilities)) == chosen
    rivals = np.where(is_chosen, 0, probabilities + 1e-30)
    return is_chosen - rivals / rivals.sum() * (not task.multilabel)


def sentences(text: str, places: Integers, credit: Floats, offsets: Integers) -> list[Sentence]:
    """`places` and `credit` are for each token, and `offsets` bound the sentences."""

    def span(first: int, end: int) -> Span:
        start, stop = int(places[first, 0]), int(places[end - 1, 1])
        return Span(text[start:stop], start, stop, float(credit[first:end].sum()))

    bounds = list(pairwise(offsets))
    spans = [span(first, end) for first, end in bounds]
    total = sum(abs(whole.score) for whole in spans) or 1
    return [
        Sentence(
            **vars(whole),
            share=whole.score / total,
            phrases=[span(first + a, first + b) for a, b in _phrases(credit[first:end])],
        )
        for whole, (first, end) in zip(spans, bounds, strict=True)
    ]


def _phrases(credit: Floats) -> list[tuple[int, int]]:
    """The short runs of words that pull hardest the way that their sentence does."""
    pull = credit * np.sign(credit.sum())
    pull = pull - pull.max() / 4  # A word has to earn its place in a phrase.
    found = []
    for _ in range(_PHRASES):
        widths = range(1, min(_PHRASE_WORDS, len(pull)) + 1)
        sums = [sliding_window_view(pull, width).sum(1) for width in widths]
        gain, width, start = max((s.max(), w, int(s.argmax())) for w, s in enumerate(sums, 1))
        if gain > 0:
            found.append((start, start + width))
            pull[start : start + width] = -np.inf
    return found


def spread(amounts: Floats, starts: Integers, widths: Integers, tokens: int) -> Floats:
    """[tokens]: each amount, shared evenly over its run of tokens."""
    each = amounts / widths
    changes = np.bincount(starts, each, tokens + 1) - np.bincount(starts + widths, each, tokens + 1)
    return changes.cumsum()[:-1]
