"""Raw text to windows of an encoder's own token ids. This module needs no torch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, takewhile
from typing import Any, Self

import numpy as np

from seqcnn.model.compute.arrays import Integers, offsets_of
from seqcnn.model.text.documents import Documents
from seqcnn.model.text.masking import Masker, Shape
from seqcnn.model.text.normalize import paragraphs

_CHARACTERS_FOR_A_TOKEN = 20
"""Far more than tokens have on average, so that a huge text can be cut before it is tokenized."""


@dataclass(frozen=True, kw_only=True)
class SubwordSettings:
    prompt: str
    window: int
    """The most tokens that the encoder takes at once."""
    max_tokens: int
    """Of a longer text, a quarter of these come from its start and the rest from its end."""
    shapes: tuple[Shape, ...]
    """Of the private strings that are masked."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return replace(cls(**stored), shapes=tuple(Shape(**shape) for shape in stored["shapes"]))


class Subwords:
    def __init__(self, tokenizer_json: str, settings: SubwordSettings) -> None:
        from tokenizers import Tokenizer  # ONNX's inputs for other classifiers do without it.

        self._settings, self._masker = settings, Masker(settings.shapes)
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A `[SEP]` in a text stays text.

    def __call__(self, texts: Sequence[str]) -> Documents:
        """Each text has one or more windows, which stand in the place of its sentences."""
        nested = list(map(self._windows, texts))
        windows = list(chain.from_iterable(nested))
        lengths = (np.fromiter(map(len, level), int) for level in (windows, nested))
        return Documents(np.fromiter(chain.from_iterable(windows), int), *map(offsets_of, lengths))

    def tokens(self) -> list[str]:
        """All that the encoder has, as text, in the order of their ids."""
        return self._tokenizer.decode_batch([[n] for n in range(self._tokenizer.get_vocab_size())])

    @cached_property
    def opening(self) -> int:
        """The number of tokens before the text in each window: special ones, and the prompt's."""
        return len(self._tokenizer.encode(self._settings.prompt.rstrip())) - self._closing

    @cached_property
    def _closing(self) -> int:
        return sum(takewhile(bool, reversed(self._tokenizer.encode("a").special_tokens_mask)))

    def _windows(self, text: str) -> list[list[int]]:
        """Of even length, so that each counts the same."""
        settings, clean = self._settings, self._masker.as_text(paragraphs(text))
        clean = "".join(ends(clean, settings.max_tokens * _CHARACTERS_FOR_A_TOKEN))
        ids = self._tokenizer.encode(settings.prompt + clean).ids
        first, end = self.opening, len(ids) - self._closing
        body = list(chain(*ends(ids[first:end], settings.max_tokens)))
        count = math.ceil(len(body) / (settings.window - self.opening - self._closing))
        pieces = np.array_split(body, max(1, count))
        return [[*ids[:first], *piece.tolist(), *ids[end:]] for piece in pieces]


def ends[Items: (str, list[int], Integers)](items: Items, most: int) -> tuple[Items, Items]:
    """A text's start names its subject, and its end draws the conclusion."""
    first = most // 4
    return items[:first], items[first:][first - most :]
