"""Tightening a rule against texts that belong to no class."""

from dataclasses import replace
from itertools import cycle, product
from typing import NamedTuple

import numpy as np

from seqcnn.model.compute.arrays import Floats, offsets_of
from seqcnn.model.routing import Rule
from seqcnn.model.text.batch import Batch
from seqcnn.model.text.documents import UNKNOWN, Documents, Limits
from seqcnn.model.text.vocabulary import Vocabulary

_PRICE = 0.5
"""The share of the strangers that is worth setting aside all the texts in scope, pro rata.

That fits a tenth of all texts being strangers, and a wrong answer that costs about 20 reviews.
"""
_STEPS, _OPENING_WORDS = 40, 2
_MOST_CONFIDENCE = 0.99
"""Above it, a refitted model's confidence is too unlike the held-out one to set a limit by."""
_SUBJECTS = (
    *("the old lighthouse", "my neighbour's beehive", "a glacier", "our choir", "the compost heap"),
    *("this knitting pattern", "the roman aqueduct", "my telescope", "the pottery kiln", "a comet"),
    *("the school pantomime", "an oak sapling", "the fishing licence", "my sourdough", "a sonnet"),
    *("the chess club", "the garden fence", "a long division", "the harbour ferry", "my sore knee"),
)
_FRAMES = (
    *("what is wrong with {} ?", "tell me more about {}", "how do i look after {} in winter ?"),
    *("i have been thinking about {} all week .", "who first wrote about {} ?"),
    "they say that {} is older than it looks .",
)


class Signals(NamedTuple):
    """Each is [documents]."""

    confidence: Floats
    unknown_words: Floats


def stand_ins(vocabulary: Vocabulary, in_scope: Batch) -> Batch:
    """Remarks on far-flung subjects, half of which open as a text in scope does.

    Their words are plain, so training needs no tokenizer.
    """
    texts = [frame.format(subject) for frame, subject in product(_FRAMES, _SUBJECTS)]
    rows = np.random.default_rng(0).integers(len(in_scope), size=len(texts))
    openings = in_scope.only(rows).gather(Limits(sentences=1, words=_OPENING_WORDS))
    for own, subject in zip(np.split(openings.ids, openings.token_offsets[1:-1]), cycle(_SUBJECTS)):
        opening = (vocabulary.words[word - 1] for word in own if word != UNKNOWN)
        texts.append(" ".join([*opening, subject]))
    words = [text.replace("'s", " 's").split() for text in texts]
    ids = vocabulary.ids(word for own in words for word in own)
    offsets = offsets_of(np.array(list(map(len, words))))
    return Batch.of(Documents(ids, offsets, np.arange(len(texts) + 1)), texts)


def tightened(rule: Rule, held: Signals, strangers: Signals, most_cost: float) -> Rule:
    """It sets aside up to `most_cost` more of the held-out texts, where strangers go with them."""
    answered = rule.answers(*held)
    if not answered.any():
        return rule
    reach = np.linspace(0, min(1, most_cost / answered.mean()), _STEPS)
    lowest = np.quantile(held.confidence[answered], reach, method="lower")
    confidences = [least for least in np.unique(lowest).tolist() if least <= _MOST_CONFIDENCE]
    shares = np.quantile(held.unknown_words[answered], 1 - reach, method="higher")

    def worth(tried: Rule) -> float:
        # Even a limit that no held-out text passes will be passed by about one in as many.
        lost = (answered & ~tried.answers(*held)).sum() + (tried.most_unknown_words < 1)
        cost = lost / len(answered)
        return -tried.answers(*strangers).mean() - _PRICE * cost if cost <= most_cost else -np.inf

    pairs = product([rule.least_confidence, *confidences], [1.0, *np.unique(shares)[::-1].tolist()])
    others = (
        replace(rule, least_confidence=least, most_unknown_words=most) for least, most in pairs
    )
    return max([rule, *others], key=worth)
