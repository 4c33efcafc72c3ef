"""A classifier's decisions on held-out documents."""

import torch
from torch import Tensor

from seqcnn.model.classifier import Classifier
from seqcnn.pipeline import paths
from seqcnn.pipeline.labelled import Labelled
from seqcnn.pipeline.metrics import Decisions
from seqcnn.pipeline.shards import read_shards


def decisions_on_test(classifier: Classifier) -> dict[str, Decisions]:
    """Those of the whole, and of each part alone."""
    test = Labelled.open(paths.labels("test"))
    documents = map(classifier.encoder.vocabulary.encode, read_shards("test", "Scoring"))
    shards = list(map(classifier.logits, documents))
    return {
        name: decisions(classifier, torch.cat([shard[name] for shard in shards]), name, test)
        for name in classifier.blends
    }


def decisions(classifier: Classifier, logits: Tensor, blend: str, labelled: Labelled) -> Decisions:
    true = labelled.targets(classifier.classes)
    unknown = labelled.labels.value_lengths().to_numpy() - true.sum(1)
    return Decisions(**vars(classifier.decide(logits, blend)), true=true, unknown=unknown)
