"""The report's tables."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from seqcnn.model.arrays import Integers
from seqcnn.model.blend import LINEAR, WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.model.documents import Documents
from seqcnn.model.explanation import MAX_EXPLAINED_TOKENS, Sentence
from seqcnn.model.normalize import paragraphs
from seqcnn.pipeline.labelled import Labelled
from seqcnn.pipeline.metrics import Decisions
from seqcnn.pipeline.shards import read_texts
from seqcnn.pipeline.word_vectors import WordVectors

type Rows = Iterator[dict[str, Any]]
_MISTAKES, _SENTENCES_SHOWN, _CONFUSIONS = 10, 12, 12
_COMMON_WORDS, _CLASSES_WITH_WORDS, _WORDS_IN_ALL, _NEIGHBOURS = 3000, 12, 24, 6


def class_scores(decisions: Decisions, classes: list[str]) -> Rows:
    given, true = decisions.given.sum(0), decisions.true.sum(0)
    hits = (decisions.given & decisions.true).sum(0)
    for k in np.argsort(-true, kind="stable"):
        yield {
            "name": classes[k],
            "documents": true[k],
            "precision": hits[k] / given[k] if given[k] else None,
            "recall": hits[k] / true[k] if true[k] else None,
            "f1": 2 * hits[k] / (given[k] + true[k]) if given[k] + true[k] else None,
        }


def confusion_matrix(decisions: Decisions) -> Integers:
    """[true, given], where the last row and column are for no class."""
    matrix = np.zeros((decisions.true.shape[1] + 1,) * 2, int)
    for true, given in decisions.confusions():
        matrix[true, given] += 1
    return matrix


def most_confused(matrix: Integers, classes: list[str]) -> list[tuple[str, str, int]]:
    names = [*classes, "(none)"]
    pairs = [(names[t], names[g], matrix[t, g]) for t, g in np.argwhere(matrix) if t != g]
    return sorted(pairs, key=lambda pair: -pair[2])[:_CONFUSIONS]


def thresholds(decisions: Decisions) -> Rows:
    for least in (0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99):
        if (kept := decisions.confidence >= least).any():
            yield {
                "least": least,
                "coverage": kept.mean(),
                "right": 1 - decisions.wrong[kept].mean(),
            }


def mistakes(classifier: Classifier, decisions: Decisions, test: Labelled) -> Rows:
    """The most confident ones, each with the sentences that weighed most."""
    wrong = np.flatnonzero(decisions.wrong)
    wrong = wrong[np.argsort(-decisions.confidence[wrong], kind="stable")[:_MISTAKES]]
    for row, text in zip(wrong, read_texts(test.part, test.rows[wrong]), strict=True):
        clean = "\n\n".join(paragraphs(text))[:MAX_EXPLAINED_TOKENS]
        explanation = classifier.explain(clean) if classifier.parts.explainable else None
        yield {
            "id": test.ids[row].as_py(),
            "actual": test.labels[row].as_py(),
            "given": list(compress(classifier.classes, decisions.given[row])),
            "confidence": decisions.confidence[row],
            "text": clean,
            "explanation": explanation,
            "sentences": explanation and _excerpt(explanation.sentences),
        }


def _excerpt(sentences: list[Sentence]) -> list[Sentence | None]:
    """The strongest sentences in their order, with None for each gap."""
    shown = set(np.argsort([-abs(sentence.share) for sentence in sentences])[:_SENTENCES_SHOWN])
    return [s if n in shown else None for n, s in enumerate(sentences) if {n, n + 1} & shown]


def telling_words(classifier: Classifier, decisions: Decisions, glove: WordVectors) -> Rows:
    """For the commonest classes, the common words that alone speak most for each."""
    words, vectors = glove.words, glove.vectors - glove.vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    ids = classifier.encoder.vocabulary.ids(words[:_COMMON_WORDS])
    each_alone = np.arange(len(ids) + 1)
    logits = classifier.logits(Documents(ids, each_alone, each_alone))
    scores = logits.get(LINEAR, logits[WHOLE]).numpy()
    classes = np.argsort(-decisions.true.sum(0), kind="stable")[:_CLASSES_WITH_WORDS]
    for k in classes:
        for word in np.argsort(-scores[:, k])[: min(6, _WORDS_IN_ALL // len(classes))]:
            likeness = vectors[: 10 * _COMMON_WORDS] @ vectors[word]
            nearest = np.argsort(-likeness)[1 : _NEIGHBOURS + 1]
            yield {
                "name": classifier.classes[k],
                "word": words[word],
                "neighbours": [words[n] for n in nearest],
            }
