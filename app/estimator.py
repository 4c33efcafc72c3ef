"""The classifier as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from seqcnn.model.classifier import in_batches
from seqcnn.model.compute.arrays import Flags, Floats
from seqcnn.model.errors import InputError
from seqcnn.model.explain.explanation import Explanation
from seqcnn.model.log import printing
from seqcnn.model.saving import storage
from seqcnn.model.task import Task
from seqcnn.pipeline.config import params_file, presets
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.encoders.choice import choose_encoders, put_encoders, without_encoders
from seqcnn.pipeline.in_memory import fit_texts


class SequentialCNNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes raw texts. `y` is a class for each text, or a [texts, classes] matrix of 0 and 1.

    `params` sets anything of params.yaml by its dotted name, as in `{"glove.dim": 100}`. It, and
    the other arguments where they are not None, override the preset.

    `encoders` lists sentence encoders by hub name or folder. "auto" chooses as `seqcnn init` does.
    """

    def __init__(
        self,
        *,
        preset: str = "default",
        language: str = "en",
        encoders: Sequence[str] | Literal["auto"] = (),
        epochs: int | None = None,
        random_state: int | None = None,
        params: Mapping[str, Any] | None = None,
        verbose: bool = False,
    ) -> None:
        self.preset = preset
        self.language = language
        self.encoders = encoders
        self.epochs = epochs
        self.random_state = random_state
        self.params = params
        self.verbose = verbose

    def fit(self, X: Iterable[str], y: Any) -> Self:
        texts = [text for batch in in_batches(X) for text in batch]
        check_consistent_length(texts, y)
        kind = type_of_target(y)
        if kind == "multilabel-indicator":
            targets = np.asarray(y.toarray() if hasattr(y, "toarray") else y, bool)
            self.classes_ = np.arange(targets.shape[1])
        elif kind in ("binary", "multiclass"):
            self.classes_, numbers = np.unique(column_or_1d(y), return_inverse=True)
            targets = numbers[:, None] == np.arange(len(self.classes_))
        else:
            raise InputError(f"y is {kind}, but should be classes, or a matrix of 0 and 1.")
        if len(self.classes_) < 2:
            raise InputError("y has only one class, and a classifier needs two or more.")
        task = Task(list(map(str, self.classes_)), multilabel=kind == "multilabel-indicator")
        with printing() if self.verbose else nullcontext():
            self.classifier_ = fit_texts(texts, targets, task, self._params(texts))
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        check_is_fitted(self)
        found = self.classifier_.classify(X)
        if found.task.multilabel:
            return found.predicted.astype(int)
        return self.classes_[found.predicted.argmax(1)]

    def predict_proba(self, X: Iterable[str]) -> Floats:
        check_is_fitted(self)
        return self.classifier_.predict_proba(X)

    def needs_review(self, X: Iterable[str]) -> Flags:
        check_is_fitted(self)
        return self.classifier_.needs_review(X)

    def embed(self, X: Iterable[str]) -> Floats:
        check_is_fitted(self)
        return self.classifier_.embed(X)

    def explain(self, text: str) -> Explanation:
        check_is_fitted(self)
        return self.classifier_.explain(text)

    def save(self, folder: str | PathLike[str]) -> None:
        """For `seqcnn.load` and the command, where the classes are text."""
        check_is_fitted(self)
        storage.save(self.classifier_, Path(folder))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

    def _params(self, texts: list[str]) -> Params:
        tree = presets.read_preset(self.preset)
        named = {
            "corpus.language": self.language,
            "train.epochs": self.epochs,
            "train.seed": self.random_state,
        }
        given = {key: value for key, value in named.items() if value is not None}
        for key, value in {**given, **(self.params or {})}.items():
            params_file.put(tree, key, value.item() if isinstance(value, np.generic) else value)
        if self.encoders == "auto":
            put_encoders(tree, choose_encoders(without_encoders(tree), texts))
        elif self.encoders or "models" not in tree.get("pretrained", {}):
            put_encoders(tree, [self.encoders] if isinstance(self.encoders, str) else self.encoders)
        return params_file.validate(tree)
