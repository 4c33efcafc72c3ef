"""A classifier as a folder of JSON and safetensors, complete on its own."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import load_file, save_file

from seqcnn.model.blend import Blend
from seqcnn.model.channels import Channel
from seqcnn.model.classifier import Classifier, Parts
from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing
from seqcnn.model.linear import LinearModel
from seqcnn.model.manifest import MANIFEST, load_manifest, reporting_damage, save_manifest
from seqcnn.model.network import SequentialCNN
from seqcnn.model.objectives import AnyLabels, OneClass
from seqcnn.model.settings import NetworkSettings

_NETWORK, _LINEAR = "network.safetensors", "linear.safetensors"


def save(classifier: Classifier, target: Path) -> None:
    """`target` may be a classifier already, which is replaced once the new one is whole."""
    if (
        target.exists()
        and not (target / MANIFEST).is_file()
        and (target.is_file() or any(target.iterdir()))
    ):
        raise InputError(f"{target} exists, and is not a classifier. Choose another folder.")
    network, linear = classifier.parts.network, classifier.parts.linear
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
            arrays = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
            arrays |= {f"rows.{n}": channel.rows for n, channel in enumerate(network.channels)}
            save_file(arrays, folder / _NETWORK)
        if linear:
            save_file({"weights": linear.weights, "bias": linear.bias}, folder / _LINEAR)
        for file in folder.glob("*.safetensors"):  # The library makes them private to their owner.
            file.chmod((folder / MANIFEST).stat().st_mode)


def load(folder: Path) -> Classifier:
    manifest, encoder = load_manifest(folder)
    with reporting_damage(folder):
        classes, ngrams = manifest["classes"], encoder.ngrams
        parts = Parts(
            manifest["network"] and _load_network(folder, manifest["network"], len(classes)),
            None if ngrams is None else LinearModel(ngrams, **load_file(folder / _LINEAR)),
        )
        objective = AnyLabels() if manifest["multilabel"] else OneClass()
        blends = {name: Blend(**blend) for name, blend in manifest["blends"].items()}
        return Classifier(encoder, parts, classes, objective, blends)


def _describe(network: SequentialCNN) -> dict[str, Any]:
    settings = {f.name: getattr(network.settings, f.name) for f in fields(NetworkSettings)}
    return {"channels": len(network.channels), "settings": settings}


def _load_network(folder: Path, description: dict[str, Any], classes: int) -> SequentialCNN:
    arrays = load_file(folder / _NETWORK)
    rows = [arrays.pop(f"rows.{n}") for n in range(description["channels"])]
    weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
    channels = [Channel(weights[f"vectors.{n}.table"], own) for n, own in enumerate(rows)]
    stored = description["settings"]
    with torch.random.fork_rng([]):  # Loading leaves the caller's random numbers as they were.
        network = SequentialCNN(
            NetworkSettings(**stored | {"ngrams": tuple(stored["ngrams"])}), channels, classes
        )
    network.load_state_dict(weights, assign=True)
    return network.eval()
