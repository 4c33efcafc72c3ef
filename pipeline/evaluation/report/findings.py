"""The report's tables."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np

from seqcnn.model.blend import CHEAP, WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Integers
from seqcnn.model.errors import InputError
from seqcnn.model.explain.explanation import MAX_EXPLAINED_TOKENS, Sentence
from seqcnn.model.text.batch import Batch
from seqcnn.model.text.documents import Documents
from seqcnn.model.text.normalize import paragraphs
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.evaluation.metrics import Evaluation
from seqcnn.pipeline.words.shards import read_texts
from seqcnn.pipeline.words.vectors import WordVectors
from seqcnn.pipeline.workspace.paths import Paths

type Rows = Iterator[dict[str, Any]]
_MISTAKES, _SENTENCES_SHOWN, _CONFUSIONS = 10, 12, 12
_COMMON_WORDS, _CLASSES_WITH_WORDS, _WORDS_IN_ALL, _NEIGHBOURS = 3000, 12, 24, 6


def confusion_matrix(evaluation: Evaluation) -> Integers:
    """[actual, predicted], where the last row and column are for no class."""
    matrix = np.zeros((evaluation.actual.shape[1] + 1,) * 2, int)
    np.add.at(matrix, tuple(evaluation.confusions().to_numpy().T), 1)
    return matrix


def most_confused(matrix: Integers, classes: list[str]) -> list[tuple[str, str, int]]:
    names = [*classes, "(none)"]
    pairs = [(names[t], names[g], matrix[t, g]) for t, g in np.argwhere(matrix) if t != g]
    return sorted(pairs, key=lambda pair: -pair[2])[:_CONFUSIONS]


def thresholds(evaluation: Evaluation) -> Rows:
    for least in (0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99):
        if (kept := evaluation.confidence >= least).any():
            yield {"least": least, "answers": kept.sum(), "right": (kept & ~evaluation.wrong).sum()}


def mistakes(classifier: Classifier, evaluation: Evaluation, paths: Paths) -> Rows:
    """The most confident ones, each with the sentences that weighed most."""
    wrong, test = np.flatnonzero(evaluation.wrong), read_labels(paths, "test")
    wrong = wrong[np.argsort(-evaluation.confidence[wrong], kind="stable")[:_MISTAKES]]
    for row, text in zip(wrong.tolist(), read_texts(paths, "test", wrong), strict=True):
        clean, explanation = "\n\n".join(paragraphs(text))[:MAX_EXPLAINED_TOKENS], None
        with suppress(InputError):  # Not every kind can explain.
            explanation = classifier.explain(clean)
        yield {
            "id": test["id"][row],
            "actual": test["labels"][row].to_list(),
            "predicted": list(compress(classifier.task.classes, evaluation.predicted[row])),
            "confidence": evaluation.confidence[row],
            "text": clean,
            "explanation": explanation,
            "sentences": explanation and _excerpt(explanation.sentences),
        }


def _excerpt(sentences: list[Sentence]) -> list[Sentence | None]:
    """The strongest sentences in their order, with None for each gap."""
    shown = set(np.argsort([-abs(sentence.share) for sentence in sentences])[:_SENTENCES_SHOWN])
    return [s if n in shown else None for n, s in enumerate(sentences) if {n, n + 1} & shown]


def telling_words(classifier: Classifier, evaluation: Evaluation, glove: WordVectors) -> Rows:
    """For the commonest classes, the common words that alone speak most for each."""
    vocabulary, common = classifier.tokenizer.vocabulary, glove.words[: 10 * _COMMON_WORDS]
    vectors = glove.vectors[: len(common)] - glove.vectors.sum(0) / max(1, len(glove.words))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    words = (common or vocabulary.words)[:_COMMON_WORDS]
    each_alone = np.arange(len(words) + 1)
    documents = Documents(vocabulary.ids(words), each_alone, each_alone)
    blend = next(filter(None, map(classifier.blends.get, ("linear", CHEAP, WHOLE))))
    batch = Batch.of(documents, words)
    scores = blend.logits({name: classifier.parts[name].score(batch) for name in blend.weights})
    classes = np.argsort(-evaluation.actual.sum(0), kind="stable")[:_CLASSES_WITH_WORDS]
    for k in classes:
        for word in np.argsort(-scores[:, k])[: min(6, _WORDS_IN_ALL // len(classes))]:
            nearest = np.argsort(-vectors @ vectors[word])[1 : _NEIGHBOURS + 1] if common else ()
            name, neighbours = classifier.task.classes[k], [common[n] for n in nearest]
            yield {"name": name, "word": words[word], "neighbours": neighbours}
