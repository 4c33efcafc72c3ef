"""What a classifier is made from, and how a workspace holds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.files import read_json
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Batch, Examples
from seqcnn.model.text.documents import NO_LIMITS, Limits
from seqcnn.model.text.tokenizer import TextSettings, Tokenizer
from seqcnn.model.text.vocabulary import Vocabulary
from seqcnn.pipeline.config.params import OUT_OF_SCOPE, Params
from seqcnn.pipeline.corpus.classes import label_matrix, read_labels, read_task
from seqcnn.pipeline.encoders.encodings import Encodings
from seqcnn.pipeline.words.embeddings import Embeddings
from seqcnn.pipeline.words.private_shapes import shapes_for
from seqcnn.pipeline.words.splits import read_batches
from seqcnn.pipeline.workspace.paths import Paths

_ENOUGH_STRANGERS = 1000


class SplitReader:
    """A workspace's documents beside their labels."""

    def __init__(self, paths: Paths, vocabulary: Vocabulary) -> None:
        self.task, self.batches = read_task(paths), read_batches(paths, vocabulary)

    def examples(self, labels: pl.DataFrame, limits: Limits = NO_LIMITS) -> Examples:
        whole, rows = self.batches[labels["part"][0]], labels["row"].to_numpy()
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
    encodings: Encodings | None
    out_of_scope: Sequence[str] = ()

    @classmethod
    def open(cls, paths: Paths, params: Params) -> Self:
        embeddings, padding = Embeddings.open(paths.channels), read_json(paths.padding)
        reader = SplitReader(paths, embeddings.vocabulary)
        train, dev = read_labels(paths, "train"), read_labels(paths, "dev")
        limits = Limits(padding["sentences"], padding["words"])
        strangers = pl.read_parquet(paths.texts_of(OUT_OF_SCOPE), glob=False)["text"]
        return cls(
            reader.task,
            Tokenizer(text_settings(params), embeddings.vocabulary),
            embeddings,
            reader.examples(train, limits),
            reader.examples(dev, limits if params.model.cut_predictions else NO_LIMITS),
            reader.batches["unlabeled"],
            pl.concat([train, dev]).filter(part="train").sort("row")["link"].to_numpy(),
            Encodings.open(paths, params) if params.blends_encoders else None,
            strangers.sample(min(len(strangers), _ENOUGH_STRANGERS), seed=0).to_list(),
        )


def text_settings(params: Params) -> TextSettings:
    pipeline, shapes = params.segment.pipeline, shapes_for(params.segment)
    return TextSettings(pipeline=pipeline, shapes=shapes, **params.corpus.text_format)
