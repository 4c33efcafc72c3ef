"""A classifier's predictions for a workspace's held-out documents, beside their labels."""

from functools import partial

import numpy as np
import polars as pl

from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Flags
from seqcnn.model.routing import Answers
from seqcnn.model.text.batch import Batch
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.encoders.budget import affordable
from seqcnn.pipeline.evaluation.metrics import Evaluation
from seqcnn.pipeline.words.shards import read_shards, read_texts
from seqcnn.pipeline.workspace.paths import Paths

_OPERATIONS_FOR_A_SAMPLE = 5e12
"""With the usual encoders, about 5,000 short texts or 300 long ones."""


def evaluate_on_test(classifier: Classifier, paths: Paths) -> dict[str, Evaluation]:
    """For the whole, and for each part alone. One shard at a time is in memory.

    Where a costly part was not asked about every document, it is judged alone on a sample.
    """
    task, labels = classifier.task, read_labels(paths, "test")["labels"]
    sample = np.zeros(len(labels), bool)
    shards, shares, first = [], [], 0
    for documents in map(classifier.tokenizer.vocabulary.encode, read_shards(paths, "test")):
        texts = partial(read_texts, paths, "test", first=first)
        batch = Batch(documents, np.arange(len(documents)), texts)
        costs = np.sum([part.operations(batch) for part in classifier.parts.values()], 0)
        chosen = affordable(costs, _OPERATIONS_FOR_A_SAMPLE * len(batch) / len(labels))
        sample[first + chosen] = True
        shards.append(classifier.cascade.logits(batch, sample[first + batch.rows]))
        shares.append(classifier.router.unknown_words(batch))
        first += len(documents)
    unknown_words = np.concatenate(shares)

    def evaluate(name: str) -> Evaluation:
        logits = np.concatenate([own[name] for own in shards])
        rows = np.flatnonzero(sample | ~np.isnan(logits).any())
        found = classifier.blends[name].predict(task, logits[rows])
        return Evaluation.of(classifier.router.route(found, unknown_words[rows]), labels[rows])

    return {name: evaluate(name) for name in classifier.blends}


def evaluate_on_dev(found: Answers, targets: Flags, paths: Paths) -> Evaluation:
    """From before the classifier learnt from those documents."""
    if (dev := read_labels(paths, "dev"))["part"][0] != "train":  # It may have other labels.
        return Evaluation.of(found, dev["labels"])
    return Evaluation(
        found.task, **found.arrays(), actual=targets, unknown_labels=np.zeros(len(found), int)
    )


def slices(whole: Evaluation, test: pl.DataFrame) -> dict[str, Evaluation]:
    """Each test file if there are several, and the texts that train lacks if it has some."""
    groups = dict(test.group_by("file", maintain_order=True).agg("row").iter_rows())
    groups["not_in_train"] = test.filter(is_copy=False)["row"].to_list()
    return {name: whole.only(rows) for name, rows in groups.items() if 0 < len(rows) < len(test)}
