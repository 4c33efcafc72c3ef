"""What a classifier is made from, and how a workspace holds it."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.files import read_json
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Batch, Examples
from seqcnn.model.text.documents import NO_LIMITS, Documents, Limits
from seqcnn.model.text.tokenizer import TextSettings, Tokenizer
from seqcnn.model.text.vocabulary import Vocabulary
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.corpus.classes import label_matrix, read_labels, read_task
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.embeddings import Embeddings
from seqcnn.pipeline.words.private_shapes import shapes_for
from seqcnn.pipeline.words.shards import encode_shards, read_texts
from seqcnn.pipeline.workspace.paths import Paths


class SplitReader:
    """A workspace's documents, with the ids of any vocabulary. They are mapped, not read."""

    def __init__(self, paths: Paths, vocabulary: Vocabulary) -> None:
        self._paths, self.task = paths, read_task(paths)
        ids = vocabulary.ids(WordCounts.open(paths.word_counts).words)
        self._documents = {
            part: Documents.open(paths.word_ids_of(part), ids) for part in ("train", "unlabeled")
        } | {"dev": encode_shards(paths, "dev", vocabulary)}

    def batch(self, part: str) -> Batch:
        documents = self._documents[part]
        return Batch(documents, np.arange(len(documents)), partial(read_texts, self._paths, part))

    def examples(self, labels: pl.DataFrame, limits: Limits = NO_LIMITS) -> Examples:
        whole, rows = self.batch(labels["part"][0]), labels["row"].to_numpy()
        targets = label_matrix(labels["labels"], self.task.classes).toarray()
        return Examples(whole.documents, rows, whole.read_texts, targets, limits)


@dataclass(frozen=True)
class Dataset:
    task: Task
    tokenizer: Tokenizer
    embeddings: Embeddings
    train: Examples
    dev: Examples
    """It came out of train if both are rows of the same documents."""
    unlabeled: Batch
    links: Integers
    """[documents of train]: the same number for those that share a text or a group."""

    @classmethod
    def open(cls, paths: Paths, params: Params) -> Self:
        embeddings, padding = Embeddings.open(paths.channels), read_json(paths.padding)
        reader = SplitReader(paths, embeddings.vocabulary)
        train, dev = read_labels(paths, "train"), read_labels(paths, "dev")
        limits = Limits(padding["sentences"], padding["words"])
        return cls(
            reader.task,
            Tokenizer(text_settings(params), embeddings.vocabulary),
            embeddings,
            reader.examples(train, limits),
            reader.examples(dev, limits if params.model.cut_predictions else NO_LIMITS),
            reader.batch("unlabeled"),
            pl.concat([train, dev]).filter(part="train").sort("row")["link"].to_numpy(),
        )


def text_settings(params: Params) -> TextSettings:
    pipeline, shapes = params.segment.pipeline, shapes_for(params.segment)
    return TextSettings(pipeline=pipeline, shapes=shapes, **params.corpus.text_format)
