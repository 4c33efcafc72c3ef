"""What a classifier is made from, and how a workspace holds it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqcnn.model.arrays import Integers
from seqcnn.model.documents import NO_LIMITS, Documents, Limits
from seqcnn.model.encoder import Reading
from seqcnn.model.files import read_json
from seqcnn.model.trainer import Examples
from seqcnn.pipeline import paths
from seqcnn.pipeline.labelled import Labelled, classes_of
from seqcnn.pipeline.lexicon import Lexicon
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.private_shapes import shapes_for
from seqcnn.pipeline.shards import encode_shards


@dataclass(frozen=True)
class Material:
    lexicon: Lexicon
    reading: Reading
    classes: list[str]
    train: Examples
    dev: Examples
    """It came out of train if both are rows of the same documents."""
    unlabeled: Documents
    links: Integers
    """[documents of train]: the same number for those that share a text or a group."""

    @classmethod
    def open(cls, params: Params) -> Self:
        """The word ids are mapped, not read."""
        lexicon, padding = Lexicon.open(paths.CHANNELS), read_json(paths.PADDING)
        limits = Limits(padding["sentences"], padding["words"])
        reading = reading_for(params, limits)
        train, dev = Labelled.open(paths.labels("train")), Labelled.open(paths.labels("dev"))
        classes = classes_of(train.labels)
        documents, unlabeled = (
            Documents.open(paths.word_ids(part), lexicon.renumbering)
            for part in ("train", "unlabeled")
        )
        held = documents if dev.part == "train" else encode_shards(dev.part, lexicon.vocabulary)
        links = np.zeros(len(documents), int)
        for own in (train, dev) if held is documents else (train,):
            links[own.rows] = own.links
        return cls(
            lexicon,
            reading,
            classes,
            Examples(documents, train.rows, train.targets(classes), limits),
            Examples(held, dev.rows, dev.targets(classes), reading.limits),
            unlabeled,
            links,
        )


def reading_for(params: Params, limits: Limits) -> Reading:
    return Reading(
        language=params.corpus.language,
        pipeline=params.segment.pipeline,
        shapes=shapes_for(params.segment),
        limits=limits if params.model.cut_predictions else NO_LIMITS,
        text_columns=params.corpus.text_columns,
        id_column=params.corpus.id_column,
    )
