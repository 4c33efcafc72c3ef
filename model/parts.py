"""The models inside a classifier."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.arrays import Floats, Integers
from seqcnn.model.blend import CLASSIC, LINEAR, NETWORK
from seqcnn.model.classic import FeatureModel
from seqcnn.model.classic.features import Topics
from seqcnn.model.classic.paragraph_vectors import ParagraphVectors
from seqcnn.model.documents import NO_LIMITS, Documents, Limits
from seqcnn.model.errors import InputError
from seqcnn.model.linear import LinearModel
from seqcnn.model.networks import Network

_CLASSIC_TOKENS = 2**20


@dataclass(frozen=True)
class Parts:
    """A network, a classic model, or a network and the linear model."""

    network: Network | None
    classic: LinearModel | FeatureModel | None

    @property
    def linear(self) -> LinearModel | None:
        return self.classic if isinstance(self.classic, LinearModel) else None

    @property
    def explainable(self) -> bool:
        """Whether the scores can be traced to a text's words."""
        return not isinstance(self.classic, FeatureModel)

    def score(
        self,
        documents: Documents,
        rows: Integers,
        limits: Limits,
        precision: torch.dtype = torch.float32,
    ) -> dict[str, Tensor]:
        """Each part's [rows, classes] scores."""
        scores = {}
        if self.network:
            scores[NETWORK] = self.network.score(documents, rows, limits, precision)
        if self.classic:
            batches = documents.batches(rows, NO_LIMITS, _CLASSIC_TOKENS)
            found = np.concatenate(list(map(self.classic.score, batches)))
            scores[LINEAR if self.linear else CLASSIC] = torch.from_numpy(found)
        return scores

    def embed(self, documents: Documents, limits: Limits) -> Floats:
        """[documents, features]"""
        if self.network:
            return self.network.embed(documents, np.arange(len(documents)), limits).numpy()
        match self.classic:
            case FeatureModel(Topics() | ParagraphVectors() as features):
                return features(documents)
        raise InputError(
            "This classifier counts words, and has no vector for a text. "
            "Set model.kind to a network, lda or paragraph_vectors, and train again."
        )
