"""From [documents, features] to [documents, classes] logits."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import kernel

_LEAST_SHARE = 0.005
"""Keeps the logit of a unanimous forest finite."""


@dataclass(frozen=True)
class Affine:
    weights: Floats
    bias: Floats

    def __call__(self, features: Floats) -> Floats:
        return features @ self.weights + self.bias


@dataclass(frozen=True)
class HiddenLayer:
    hidden_weights: Floats
    hidden_bias: Floats
    weights: Floats
    bias: Floats

    def __call__(self, features: Floats) -> Floats:
        hidden = np.maximum(features @ self.hidden_weights + self.hidden_bias, 0)
        return hidden @ self.weights + self.bias


@dataclass(frozen=True)
class Forest:
    """Trees that ask whether a word is present. Their nodes are numbered in one run."""

    roots: Integers
    nodes: Integers
    """[nodes, 3]: the word, or a negative number in a leaf, and the next node without and with."""
    vote_offsets: Integers
    vote_classes: Integers
    votes: Floats
    """These three are the leaves' [nodes, classes] shares, in compressed rows."""
    classes: Integers
    """[1]: their number."""

    def __call__(self, words: csr_array) -> Floats:
        leaves = _descend(words.indptr, words.indices, words.shape[1], self.roots, self.nodes)
        shape = len(self.nodes), self.classes[0]
        votes = csr_array((self.votes, self.vote_classes, self.vote_offsets), shape)
        shares = sum(votes[tree] for tree in leaves).toarray() / len(leaves)  # type: ignore[union-attr]
        return np.log((shares + _LEAST_SHARE) / (1 - shares + _LEAST_SHARE))


@kernel(boundscheck=True)
def _descend(
    offsets: Integers, words: Integers, vocabulary: int, roots: Integers, nodes: Integers
) -> Integers:
    """[trees, documents]: the leaf that each document ends in."""
    leaves = np.empty((len(roots), len(offsets) - 1), np.int64)
    present = np.zeros(vocabulary, np.int8)
    for document in range(len(offsets) - 1):
        own = words[offsets[document] : offsets[document + 1]]
        present[own] = 1
        for tree, node in enumerate(roots):
            while nodes[node, 0] >= 0:
                node = nodes[node, 1 + present[nodes[node, 0]]]
            leaves[tree, document] = node
        present[own] = 0
    return leaves
