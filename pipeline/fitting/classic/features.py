"""Choosing and learning the features of the classic kinds."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
from sklearn.decomposition import LatentDirichletAllocation

from seqcnn.model.classic.features import Bag, HandMade, Topics
from seqcnn.model.classic.paragraph_vectors import ParagraphVectors
from seqcnn.model.compute.arrays import Flags, Integers
from seqcnn.model.errors import InputError
from seqcnn.model.log import progress
from seqcnn.model.text.documents import UNKNOWN, Documents
from seqcnn.model.text.vocabulary import Vocabulary, fold
from seqcnn.pipeline.config.params import Classic
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.table import Request, as_text

_STOP_WORD_SHARE = 0.4
"""A word in more of the documents than this belongs to no topic."""
_TOPIC_DOCUMENTS, _MOST_TOPIC_PASSES = 50_000, 20
_LEAST_COUNT, _LEXICON_SMOOTHING = 5, 0.002


def commonest_words(documents: Documents, most: int, least_count: int = 1) -> Bag:
    counts = np.bincount(documents.ids, minlength=1)
    counts[UNKNOWN] = 0
    order = np.argsort(-counts, kind="stable")[:most]
    return Bag(np.sort(order[counts[order] >= counts.max().clip(max=least_count)]))


def learn_topics(corpus: Documents, settings: Classic) -> Topics:
    """Online, for as many passes as it takes to see `_TOPIC_DOCUMENTS`."""
    bag = commonest_words(corpus, settings.max_words)
    shares = (bag(corpus) > 0).mean(0)
    words = bag.words[shares <= max(_STOP_WORD_SHARE, shares.min())]
    counts, random = Bag(words)(corpus), np.random.default_rng(0)
    passes = min(_MOST_TOPIC_PASSES, math.ceil(_TOPIC_DOCUMENTS / len(corpus)))
    order = np.concatenate([random.permutation(len(corpus)) for _ in range(passes)])
    lda = LatentDirichletAllocation(settings.topics, total_samples=len(corpus), random_state=0)
    for start in progress(range(0, min(len(order), _TOPIC_DOCUMENTS), lda.batch_size), "Topics"):
        lda.partial_fit(counts[order[start : start + lda.batch_size]])
    return Topics(words, lda.components_, lda.exp_dirichlet_component_)


def learn_paragraph_vectors(corpus: Documents, settings: Classic) -> ParagraphVectors:
    words = commonest_words(corpus, len(corpus.ids), _LEAST_COUNT).words
    return ParagraphVectors.learn(corpus, words, settings.paragraph_dim, settings.paragraph_epochs)


def hand_made(
    documents: Documents, targets: Flags, vocabulary: Vocabulary, settings: Classic
) -> HandMade:
    def ids(words: Iterable[str]) -> Integers:
        return vocabulary.ids(fold(pa.array(words, pa.string()), vocabulary.lowercase).to_pylist())

    lexicons = []
    for path in settings.lexicons:
        lexicons.append(ids(_read_lexicon(Path(path))))
        if not lexicons[-1].any():
            raise InputError(
                f"None of the words in {path} is in the corpus. "
                "Give classic.lexicons files that have one word on each line."
            )
    lists = [
        *(lexicons or _draw_lexicons(documents, targets, settings)),
        *map(ids, (settings.negations, settings.pronouns, ["!", "！"])),
    ]
    words = np.setdiff1d(np.concatenate(lists), UNKNOWN)
    return HandMade(words, np.column_stack([np.isin(words, own) for own in lists]).astype(float))


def _read_lexicon(path: Path) -> list[str]:
    tables = read_tables(path, Request(text_columns=("text",), lines=True))
    return [as_text(row.get("text")).strip() for table in tables for _, row in table.rows]


def _draw_lexicons(documents: Documents, targets: Flags, settings: Classic) -> list[Integers]:
    """For each class, the words that stand in most of its documents, relative to the others'."""
    bag = commonest_words(documents, settings.max_words, _LEAST_COUNT)
    present = (bag(documents) > 0).astype(np.float32)
    inside, members = present.T @ targets, targets.sum(0)
    outside = present.sum(0)[:, None] - inside
    ratios = (inside / members.clip(1) + _LEXICON_SMOOTHING) / (
        outside / (len(targets) - members).clip(1) + _LEXICON_SMOOTHING
    )
    best = np.argsort(-ratios, 0, kind="stable")[: settings.lexicon_words]
    return [bag.words[own[ratios[own, k] > 1.5]] for k, own in enumerate(best.T)]
