"""A classifier as a folder of JSON and safetensors, complete on its own."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import torch

from seqcnn.model import manifest
from seqcnn.model.blend import Blend
from seqcnn.model.classic import FeatureModel
from seqcnn.model.classifier import Classifier
from seqcnn.model.devices import to_arrays, to_tensors
from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing, write_arrays
from seqcnn.model.linear import LinearModel
from seqcnn.model.networks import Network, build_network
from seqcnn.model.networks.channels import Channel
from seqcnn.model.objectives import AnyLabels, OneClass
from seqcnn.model.parts import Parts
from seqcnn.model.settings import NetworkSettings


def save(classifier: Classifier, target: Path) -> None:
    """`target` may hold a classifier already. Only that one's own files are replaced."""
    in_use = target.exists() and (target.is_file() or any(target.iterdir()))
    if in_use and not manifest.holds_classifier(target):
        raise InputError(f"{target} exists, and is not a classifier. Choose another folder.")
    with replacing(target, owned=manifest.FILES) as folder:
        folder.mkdir()
        write(classifier, folder)


def write(classifier: Classifier, folder: Path) -> None:
    """Into an empty folder."""
    network, classic = classifier.parts.network, classifier.parts.classic
    if network:
        rows = {f"rows.{n}": channel.rows for n, channel in enumerate(network.channels)}
        write_arrays(folder / manifest.NETWORK, to_arrays(network.state_dict()) | rows)
    if isinstance(classic, LinearModel):
        write_arrays(folder / manifest.LINEAR, {"weights": classic.weights, "bias": classic.bias})
    elif classic:
        write_arrays(folder / manifest.CLASSIC, classic.to_arrays())
    description = {
        "classes": classifier.classes,
        "multilabel": classifier.multilabel,
        "blends": {name: asdict(blend) for name, blend in classifier.blends.items()},
        "network": network and _describe(network),
    }
    manifest.complete(folder, classifier.encoder, description)


def load(folder: Path) -> Classifier:
    with manifest.opened(folder) as stored:
        description, encoder = stored.description, stored.encoder()
        network = description["network"] and _load_network(stored)
        classic: LinearModel | FeatureModel | None = None
        if encoder.ngrams is not None:
            classic = LinearModel(encoder.ngrams, **stored.arrays(manifest.LINEAR))
        elif not network:
            classic = FeatureModel.from_arrays(stored.arrays(manifest.CLASSIC))
        objective = AnyLabels() if description["multilabel"] else OneClass()
        blends = {name: Blend(**blend) for name, blend in description["blends"].items()}
        parts = Parts(network, classic)
        classifier = Classifier(encoder, parts, description["classes"], objective, blends)
        if "files" not in description:
            _try_out(classifier)
        return classifier


def _try_out(classifier: Classifier) -> None:
    """Without checksums, only a use shows whether the files fit each other."""
    [found] = classifier.predict_proba([" ".join(classifier.encoder.vocabulary.words[:100])])
    if not np.isfinite(found).all() or len(found) != len(classifier.classes_):
        raise ValueError(f"{manifest.MANIFEST} does not fit the weights")


def _describe(network: Network) -> dict[str, Any]:
    settings = {f.name: getattr(network.settings, f.name) for f in fields(NetworkSettings)}
    return {"channels": len(network.channels), "settings": settings}


def _load_network(stored: manifest.Stored) -> Network:
    arrays, description = stored.arrays(manifest.NETWORK), stored.description
    rows = [arrays.pop(f"rows.{n}") for n in range(description["network"]["channels"])]
    weights = to_tensors(arrays)
    channels = [Channel(weights[f"vectors.{n}.table"], own) for n, own in enumerate(rows)]
    with torch.random.fork_rng([]):  # Loading leaves the caller's random numbers as they were.
        network = build_network(stored.network_settings(), channels, len(description["classes"]))
    network.load_state_dict(weights, assign=True)
    return network
