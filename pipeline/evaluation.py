"""A classifier's decisions on held-out documents."""

import numpy as np
import pyarrow.compute as pc
import torch
from safetensors.torch import load_file
from torch import Tensor

from seqcnn.model.blend import WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.pipeline import paths
from seqcnn.pipeline.labelled import Labelled
from seqcnn.pipeline.metrics import Decisions
from seqcnn.pipeline.shards import read_shards

NOT_IN_TRAIN = "not_in_train"


def decisions_on_test(classifier: Classifier) -> dict[str, Decisions]:
    """Those of the whole, and of each part alone."""
    test = Labelled.open(paths.labels("test"))
    documents = map(classifier.encoder.vocabulary.encode, read_shards("test", "Scoring"))
    shards = list(map(classifier.logits, documents))
    return {
        name: decisions(classifier, torch.cat([shard[name] for shard in shards]), name, test)
        for name in classifier.blends
    }


def decisions_on_dev(classifier: Classifier) -> Decisions:
    """From before it learnt from those documents."""
    stored, dev = load_file(paths.DEV_LOGITS), Labelled.open(paths.labels("dev"))
    if dev.part != "train":  # It may have labels that the classifier lacks.
        return decisions(classifier, stored["logits"], WHOLE, dev)
    true = stored["targets"].numpy()
    unknown = np.zeros(len(true), int)
    return Decisions(**vars(classifier.decide(stored["logits"])), true=true, unknown=unknown)


def decisions(classifier: Classifier, logits: Tensor, blend: str, labelled: Labelled) -> Decisions:
    true = labelled.targets(classifier.classes)
    unknown = labelled.labels.value_lengths().to_numpy() - true.sum(1)
    return Decisions(**vars(classifier.decide(logits, blend)), true=true, unknown=unknown)


def slices(whole: Decisions, test: Labelled) -> dict[str, Decisions]:
    """Each test file if there are several, and the texts that train lacks if it has some."""
    keys = test.files.unique().to_pylist()
    chosen = {key: np.asarray(pc.equal(test.files, key)) for key in keys}
    chosen[NOT_IN_TRAIN] = ~test.is_copy
    return {name: whole.only(rows) for name, rows in chosen.items() if rows.any() != rows.all()}
