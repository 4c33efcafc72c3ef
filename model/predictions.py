"""What a classifier says of some texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqcnn.model.arrays import Flags, Floats


@dataclass(frozen=True)
class Predictions:
    probabilities: Floats
    """[texts, classes]"""
    given: Flags
    """[texts, classes]: true for each text's label or labels."""
    multilabel: bool

    def __len__(self) -> int:
        return len(self.given)

    @cached_property
    def confidence(self) -> Floats:
        """[texts]: the probability of the class, or of the least sure of the yes-or-no calls."""
        if self.multilabel:
            return np.where(self.given, self.probabilities, 1 - self.probabilities).min(1)
        return self.probabilities.max(1)
