"""From a file of labelled documents to an accurate classifier."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seqcnn.model.errors import InputError

# torch takes seconds to import, so nothing here does until it is used.
if TYPE_CHECKING:
    from seqcnn.estimator import SequentialCNNClassifier
    from seqcnn.model.classifier import Classifier

__all__ = ["InputError", "SequentialCNNClassifier", "load"]


def load(model: str | PathLike[str]) -> Classifier:
    """The classifier in a folder, such as a workspace's `output/classifier`."""
    from seqcnn.model.saving import storage

    return storage.load(Path(model))


def __getattr__(name: str) -> Any:
    if name != "SequentialCNNClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from seqcnn.estimator import SequentialCNNClassifier

    return SequentialCNNClassifier
