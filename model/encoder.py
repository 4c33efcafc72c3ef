"""Raw text to the ids that a classifier scores. This module needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from seqcnn.model.arrays import Integers
from seqcnn.model.documents import Documents, Limits
from seqcnn.model.masking import Shape
from seqcnn.model.ngrams import Ngrams
from seqcnn.model.vocabulary import Vocabulary

if TYPE_CHECKING:
    from seqcnn.model.segmenter import Segmenter


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a classifier reads its input."""

    language: str
    pipeline: str | None
    shapes: tuple[Shape, ...]
    """Of the private strings that it masks."""
    limits: Limits
    """What the network reads of a document. The linear model reads all of it."""
    text_columns: tuple[str, ...]
    id_column: str | None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        limits, columns = Limits(**stored["limits"]), tuple(stored["text_columns"])
        shapes = tuple(Shape(**shape) for shape in stored["shapes"])
        return replace(cls(**stored), limits=limits, text_columns=columns, shapes=shapes)


@dataclass(frozen=True)
class Encoder:
    reading: Reading
    vocabulary: Vocabulary
    ngrams: Ngrams | None

    def segment(self, texts: Sequence[str]) -> pa.ListArray:
        return self._segmenter(texts)

    def locate(self, text: str, segmented: pa.ListArray) -> Integers:
        """[tokens, 2]: where each token of the one segmented text starts and ends in it."""
        return self._segmenter.masker.locate(text, segmented.flatten().flatten().to_pylist())

    def encode(self, texts: Sequence[str]) -> Documents:
        return self.vocabulary.encode(self.segment(texts))

    @cached_property
    def _segmenter(self) -> Segmenter:
        from seqcnn.model.segmenter import Segmenter  # Training never needs spaCy's slow import.

        return Segmenter(self.reading.language, self.reading.pipeline, self.reading.shapes)

    def __getstate__(self) -> dict[str, object]:
        """A copy, such as scikit-learn sends to its workers, makes its own segmenter."""
        return {name: value for name, value in vars(self).items() if name != "_segmenter"}
