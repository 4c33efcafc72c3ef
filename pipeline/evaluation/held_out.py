"""A classifier's predictions for a workspace's held-out documents, beside their labels."""

from functools import partial

import numpy as np
import polars as pl
from safetensors.numpy import load_file

from seqcnn.model.blend import WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.model.text.batch import Batch
from seqcnn.pipeline.corpus.classes import label_matrix, read_labels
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
    shards, first = [], 0
    for documents in map(classifier.tokenizer.vocabulary.encode, read_shards(paths, "test")):
        texts = partial(read_texts, paths, "test", first=first)
        batch = Batch(documents, np.arange(len(documents)), texts)
        costs = np.sum([part.operations(batch) for part in classifier.parts.values()], 0)
        chosen = affordable(costs, _OPERATIONS_FOR_A_SAMPLE * len(batch) / len(labels))
        sample[first + chosen] = True
        shards.append(classifier.cascade.logits(batch, sample[first + batch.rows]))
        first += len(documents)
    actual = label_matrix(labels, task.classes).toarray()
    unknown = labels.list.len().to_numpy() - actual.sum(1)

    def evaluate(name: str) -> Evaluation:
        logits = np.concatenate([own[name] for own in shards])
        rows = sample if np.isnan(logits).any() else slice(None)
        found = classifier.blends[name].predict(task, logits[rows])
        return Evaluation(**vars(found), actual=actual[rows], unknown=unknown[rows])

    return {name: evaluate(name) for name in classifier.blends}


def evaluate_on_dev(classifier: Classifier, paths: Paths) -> Evaluation:
    """From before it learnt from those documents."""
    stored, dev = load_file(paths.dev_logits), read_labels(paths, "dev")
    actual, unknown = stored["targets"], np.zeros(len(stored["targets"]), int)
    if dev["part"][0] != "train":  # It may have labels that the classifier lacks.
        unknown = dev["labels"].list.len().to_numpy() - actual.sum(1)
    found = classifier.blends[WHOLE].predict(classifier.task, stored["logits"])
    return Evaluation(**vars(found), actual=actual, unknown=unknown)


def slices(whole: Evaluation, test: pl.DataFrame) -> dict[str, Evaluation]:
    """Each test file if there are several, and the texts that train lacks if it has some."""
    groups = dict(test.group_by("file", maintain_order=True).agg("row").iter_rows())
    groups["not_in_train"] = test.filter(is_copy=False)["row"].to_list()
    return {name: whole.only(rows) for name, rows in groups.items() if 0 < len(rows) < len(test)}
