"""Fixed features, then a head.

Both are dataclasses of arrays, so that a stored one outlives the library that fitted it.
"""

from dataclasses import dataclass, fields
from typing import Self, get_args

from seqcnn.model.classic.features import Bag, HandMade, Topics
from seqcnn.model.classic.heads import Affine, Forest, HiddenLayer
from seqcnn.model.classic.paragraph_vectors import ParagraphVectors
from seqcnn.model.compute.arrays import Floats
from seqcnn.model.part import Part, State
from seqcnn.model.text.batch import Batch

Features = Bag | HandMade | ParagraphVectors | Topics
Head = Affine | Forest | HiddenLayer


@dataclass(frozen=True)
class ClassicPart(Part):
    features: Features
    head: Head

    def score(self, batch: Batch) -> Floats:
        return batch.in_blocks(lambda some: self.head(self.features(some)))

    def save(self) -> State:
        """The arrays have names such as `Forest.roots`."""
        halves = self.features, self.head
        named = ((type(own).__name__, own, f.name) for own in halves for f in fields(own))
        return State({}, {f"{kind}.{name}": getattr(own, name) for kind, own, name in named})

    @classmethod
    def load(cls, state: State) -> Self:
        names = {name.partition(".")[0] for name in state.arrays}
        features, head = (
            kind(*(state.arrays[f"{kind.__name__}.{field.name}"] for field in fields(kind)))
            for kind in get_args(Features | Head)
            if kind.__name__ in names
        )
        return cls(features, head)

    def embed(self, batch: Batch) -> Floats | None:
        is_dense = isinstance(self.features, Topics | ParagraphVectors)
        return batch.in_blocks(self.features) if is_dense else None
