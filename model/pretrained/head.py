"""The linear layer on top of the encoders."""

from dataclasses import dataclass

import numpy as np

from seqcnn.model.compute.arrays import Floats


@dataclass(frozen=True)
class Head:
    """It takes [documents, features]: the encoders' vectors side by side."""

    centre: Floats
    """[features]"""
    scale: Floats
    """[features]: what gives each encoder's centred vectors a mean length of 1, or less."""
    weights: Floats
    """[features, classes]"""
    bias: Floats
    """[classes]"""

    def features(self, vectors: Floats) -> Floats:
        """A text with no words has zeros for its vector, and for its features too."""
        return np.where(vectors.any(1, keepdims=True), (vectors - self.centre) * self.scale, 0)

    def score(self, vectors: Floats) -> Floats:
        return self.features(vectors) @ self.weights + self.bias
