"""Raw text to the word ids that a classifier scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.text.batch import Batch
from seqcnn.model.text.masking import Shape
from seqcnn.model.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from seqcnn.model.text.segmenter import Segmenter


@dataclass(frozen=True, kw_only=True)
class TextSettings:
    """Where a classifier finds its texts, and how it cuts them into tokens."""

    language: str
    pipeline: str | None
    shapes: tuple[Shape, ...]
    """Of the private strings that it masks."""
    text_columns: tuple[str, ...]
    id_column: str | None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        shapes = tuple(Shape(**shape) for shape in stored["shapes"])
        return replace(cls(**stored), text_columns=tuple(stored["text_columns"]), shapes=shapes)


@dataclass(frozen=True)
class Tokenizer:
    settings: TextSettings
    vocabulary: Vocabulary

    def encode(self, texts: Sequence[str]) -> Batch:
        return Batch.of(self.vocabulary.encode(self._segmenter(texts)), texts)

    def locate(self, text: str) -> Integers:
        """[tokens, 2]: where each token starts and ends in the text."""
        tokens = self._segmenter([text]).flatten().flatten().to_pylist()
        return self._segmenter.masker.locate(text, tokens)

    @cached_property
    def _segmenter(self) -> Segmenter:
        from seqcnn.model.text.segmenter import Segmenter  # Training does without spaCy.

        return Segmenter(self.settings.language, self.settings.pipeline, self.settings.shapes)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as scikit-learn sends to its workers, makes its own segmenter."""
        return Tokenizer, (self.settings, self.vocabulary)
