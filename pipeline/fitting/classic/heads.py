"""Fitting the heads of the classic kinds, and keeping only their arrays."""

import warnings

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from seqcnn.model.classic.heads import Forest
from seqcnn.model.compute.arrays import Flags, Floats, offsets_of
from seqcnn.model.task import Task


def fit_forest(words: csr_array, targets: Flags, trees: int, workers: int) -> Forest:
    """On 0 and 1, a regression tree splits as Gini's rule does, and suits several labels too."""
    forest = RandomForestRegressor(
        trees, max_features="sqrt", min_samples_leaf=2, n_jobs=workers, random_state=0
    )
    grown = [tree.tree_ for tree in forest.fit(words > 0, targets).estimators_]
    roots = offsets_of(np.array([tree.node_count for tree in grown]))[:-1]
    nodes = [
        np.column_stack([tree.feature, root + tree.children_left, root + tree.children_right])
        for tree, root in zip(grown, roots, strict=True)
    ]
    votes = vstack([csr_array(t.value[..., 0] * (t.feature < 0)[:, None]) for t in grown], "csr")
    shares = votes.indptr, votes.indices, votes.data.astype(np.float32)
    return Forest(roots, np.vstack(nodes).astype(np.int32), *shares, np.array(targets.shape[1:]))


def fit_layers(features: Floats, targets: Flags, task: Task, *hidden: int) -> list[Floats]:
    """Each layer's weights and bias. With no hidden layer, this is logistic regression."""
    mean, spread = features.mean(0), features.std(0)
    spread[spread < 1e-6] = 1
    # With two classes, scikit-learn's softmax would have one output, so each gets a sigmoid.
    softmax = len(task.classes) > 2 and not task.multilabel and targets.any(0).all()
    network = MLPClassifier(hidden, solver="lbfgs", alpha=1, max_iter=300, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((features - mean) / spread, targets.argmax(1) if softmax else targets)
    layers = [a for layer in zip(network.coefs_, network.intercepts_, strict=True) for a in layer]
    layers[0] = layers[0] / spread[:, None]
    layers[1] = layers[1] - mean @ layers[0]
    return layers
