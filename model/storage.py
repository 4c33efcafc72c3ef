"""A classifier as a folder of JSON and safetensors, complete on its own."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import load_file

from seqcnn.model.blend import Blend
from seqcnn.model.classic import FeatureModel
from seqcnn.model.classifier import Classifier
from seqcnn.model.devices import to_arrays, to_tensors
from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing, write_arrays
from seqcnn.model.linear import LinearModel
from seqcnn.model.manifest import MANIFEST, load_manifest, reporting_damage, save_manifest
from seqcnn.model.networks import Network, build_network
from seqcnn.model.networks.channels import Channel
from seqcnn.model.objectives import AnyLabels, OneClass
from seqcnn.model.parts import Parts
from seqcnn.model.settings import NetworkSettings

_NETWORK, _LINEAR, _CLASSIC = "network.safetensors", "linear.safetensors", "classic.safetensors"


def save(classifier: Classifier, target: Path) -> None:
    """`target` may be a classifier already, which is replaced once the new one is whole."""
    if (
        target.exists()
        and not (target / MANIFEST).is_file()
        and (target.is_file() or any(target.iterdir()))
    ):
        raise InputError(f"{target} exists, and is not a classifier. Choose another folder.")
    network, classic = classifier.parts.network, classifier.parts.classic
    description = {
        "classes": classifier.classes,
        "multilabel": classifier.multilabel,
        "blends": {name: asdict(blend) for name, blend in classifier.blends.items()},
        "network": network and _describe(network),
    }
    with replacing(target) as folder:
        folder.mkdir()
        save_manifest(folder, classifier.encoder, description)
        if network:
            rows = {f"rows.{n}": channel.rows for n, channel in enumerate(network.channels)}
            write_arrays(folder / _NETWORK, to_arrays(network.state_dict()) | rows)
        if isinstance(classic, LinearModel):
            write_arrays(folder / _LINEAR, {"weights": classic.weights, "bias": classic.bias})
        elif classic:
            write_arrays(folder / _CLASSIC, classic.to_arrays())


def load(folder: Path) -> Classifier:
    manifest, encoder = load_manifest(folder)
    with reporting_damage(folder):
        classes, described = manifest["classes"], manifest["network"]
        network = described and _load_network(folder, described, len(classes))
        classic: LinearModel | FeatureModel | None = None
        if encoder.ngrams is not None:
            classic = LinearModel(encoder.ngrams, **load_file(folder / _LINEAR))
        elif not network:
            classic = FeatureModel.from_arrays(load_file(folder / _CLASSIC))
        objective = AnyLabels() if manifest["multilabel"] else OneClass()
        blends = {name: Blend(**blend) for name, blend in manifest["blends"].items()}
        return Classifier(encoder, Parts(network, classic), classes, objective, blends)


def _describe(network: Network) -> dict[str, Any]:
    settings = {f.name: getattr(network.settings, f.name) for f in fields(NetworkSettings)}
    return {"channels": len(network.channels), "settings": settings}


def _load_network(folder: Path, description: dict[str, Any], classes: int) -> Network:
    arrays = load_file(folder / _NETWORK)
    rows = [arrays.pop(f"rows.{n}") for n in range(description["channels"])]
    weights = to_tensors(arrays)
    channels = [Channel(weights[f"vectors.{n}.table"], own) for n, own in enumerate(rows)]
    stored = description["settings"]
    with torch.random.fork_rng([]):  # Loading leaves the caller's random numbers as they were.
        network = build_network(
            NetworkSettings(**stored | {"ngrams": tuple(stored["ngrams"])}), channels, classes
        )
    network.load_state_dict(weights, assign=True)
    return network
