"""Why a classifier decides as it does: by sentence and by phrase, in the user's own text."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seqcnn.model.arrays import Floats, Integers
from seqcnn.model.attribution import linear_credit, network_credit
from seqcnn.model.blend import LINEAR, NETWORK, WHOLE
from seqcnn.model.errors import InputError

if TYPE_CHECKING:
    from seqcnn.model.classifier import Classifier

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


def explain(classifier: Classifier, text: str, label: str | None) -> Explanation:
    if label is not None and label not in classifier.classes:
        raise InputError(f'"{label}" is not one of the classes: {", ".join(classifier.classes)}.')
    encoder, parts = classifier.encoder, classifier.parts
    if not parts.explainable:
        raise InputError(
            "This classifier's scores cannot be traced to sentences. "
            "Set model.kind to a network or to a linear model of n-grams, and train again."
        )
    segmented = encoder.segment([text])
    document = encoder.vocabulary.encode(segmented)
    if len(document.ids) > MAX_EXPLAINED_TOKENS:
        raise InputError(
            f"The text has {len(document.ids):,} words and punctuation marks, and an explanation "
            f"takes up to {MAX_EXPLAINED_TOKENS:,}. Explain a part of it."
        )
    probabilities = classifier.decide(classifier.logits(document)[WHOLE]).probabilities[0]
    chosen = int(probabilities.argmax()) if label is None else classifier.classes.index(label)

    # One class wins against its rivals, each by how likely it is. Labels stand alone.
    rivals = np.where(np.arange(len(probabilities)) == chosen, 0, probabilities + 1e-30)
    contrast = np.zeros_like(rivals) if classifier.multilabel else -rivals / rivals.sum()
    contrast[chosen] = 1
    weights, credit = classifier.blends[WHOLE].weights, np.zeros(len(document.ids))
    if parts.network and len(credit):
        credit += weights[NETWORK] * network_credit(
            parts.network, document, encoder.reading.limits, contrast
        )
    if parts.linear:
        credit += weights[LINEAR] * linear_credit(parts.linear, document, contrast)

    places = encoder.locate(text, segmented)
    sentences = _sentences(text, places, credit, document.sentence_offsets)
    return Explanation(classifier.classes[chosen], float(probabilities[chosen]), sentences)


def _sentences(text: str, places: Integers, credit: Floats, offsets: Integers) -> list[Sentence]:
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
