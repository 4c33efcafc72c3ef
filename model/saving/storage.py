"""Saving and loading a classifier."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from seqcnn.model.blend import Blend
from seqcnn.model.classic.part import ClassicPart
from seqcnn.model.classifier import Classifier
from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing
from seqcnn.model.linear.part import LinearPart
from seqcnn.model.networks.part import NetworkPart
from seqcnn.model.part import Part
from seqcnn.model.pretrained.part import PretrainedPart
from seqcnn.model.saving import manifest

PARTS: dict[str, type[Part]] = {
    "pretrained": PretrainedPart,
    "network": NetworkPart,
    "linear": LinearPart,
    "classic": ClassicPart,
}


def save(classifier: Classifier, target: Path) -> None:
    """`target` may hold a classifier already. Only that one's own files are replaced."""
    in_use = target.exists() and (target.is_file() or any(target.iterdir()))
    if in_use and not manifest.holds_classifier(target):
        raise InputError(f"{target} exists, and is not a classifier. Choose another folder.")
    with replacing(target, owned=manifest.own_files(target)) as folder:
        write(classifier, folder)


def write(classifier: Classifier, folder: Path) -> None:
    states = {name: part.save() for name, part in classifier.parts.items()}
    blends = {name: asdict(blend) for name, blend in classifier.blends.items()}
    contents = classifier.tokenizer, classifier.task, states, classifier.router.save()
    manifest.write(folder, *contents, blends=blends, about=classifier.about)


def load(folder: Path) -> Classifier:
    with manifest.opened(folder) as stored:
        parts = {name: PARTS[name].load(stored.state(name)) for name in stored.description["parts"]}
        blends = {name: Blend(**blend) for name, blend in stored.description["blends"].items()}
        scoring = stored.tokenizer(), stored.task(), parts, blends
        classifier = Classifier(*scoring, stored.router(), stored.about())
        if "files" not in stored.description:
            _try_out(classifier)
        return classifier


def _try_out(classifier: Classifier) -> None:
    """Without checksums, only a use shows whether the files fit each other."""
    [found] = classifier.predict_proba([" ".join(classifier.tokenizer.vocabulary.words[:100])])
    if not np.isfinite(found).all() or len(found) != len(classifier.classes_):
        raise ValueError(f"{manifest.MANIFEST} does not fit the weights")
