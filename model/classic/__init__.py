"""The models that are neither networks nor linear in n-grams: fixed features, then a head.

Features and heads are dataclasses of arrays, so that a stored one outlives the version of the
library that fitted it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, get_args

from numpy.typing import NDArray

from seqcnn.model.arrays import Floats
from seqcnn.model.classic.features import Bag, HandMade, Topics
from seqcnn.model.classic.heads import Affine, Forest, HiddenLayer
from seqcnn.model.classic.paragraph_vectors import ParagraphVectors
from seqcnn.model.documents import Documents

Features = Bag | HandMade | ParagraphVectors | Topics
Head = Affine | Forest | HiddenLayer
_BY_NAME = {part.__name__: part for part in get_args(Features | Head)}


@dataclass(frozen=True)
class FeatureModel:
    features: Features
    head: Head

    def score(self, documents: Documents) -> Floats:
        """[documents, classes] logits."""
        return self.head(self.features(documents))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Under names such as `Forest.roots`."""
        return {
            f"{type(part).__name__}.{field.name}": getattr(part, field.name)
            for part in (self.features, self.head)
            for field in fields(part)
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        names = {name.partition(".")[0] for name in arrays}
        features, head = (
            part(*(arrays[f"{name}.{field.name}"] for field in fields(part)))
            for name, part in _BY_NAME.items()
            if name in names
        )
        return cls(features, head)
