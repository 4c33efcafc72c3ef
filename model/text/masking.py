"""Private strings, such as addresses and card numbers, become tokens for their shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from seqcnn.model.compute.arrays import Integers, offsets_of
from seqcnn.model.text.normalize import character_places, paragraphs

_FIRST_MARK = 0xFDD0
"""Unicode keeps the 32 code points from here for programs' own use."""
_CHARACTERS_WORTH_CLUES = 5000
"""Less text is searched whole sooner than Arrow compiles the clues."""


@dataclass(frozen=True)
class Shape:
    token: str
    pattern: str
    """For the `regex` package. It has no capturing group."""
    clue: str
    """For RE2, which is far faster: it is found in every text in which the pattern is."""


class Masker:
    """A match becomes one character between spaces, which every tokenizer takes for a token.

    The leftmost match wins, and of several there, that of the earliest shape.
    """

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self._shapes, self._tokens = shapes, [shape.token for shape in shapes]
        self._marks = [chr(_FIRST_MARK + number) for number in range(len(shapes))]
        self._patterns: dict[bytes, regex.Pattern[str]] = {}

    def __call__(self, clean: list[str]) -> list[str]:
        """Of paragraphs."""
        masked = list(clean)
        for number, pattern in self._likely(clean):
            masked[number] = " ".join(pattern.sub(self._mark, clean[number]).split())
        return masked

    def as_text(self, clean: list[str]) -> str:
        """The masked paragraphs on one line, with each mark as its shape's token."""
        return " ".join(self(clean)).translate(dict(enumerate(self._tokens, _FIRST_MARK)))

    def name(self, tokens: pa.Array) -> pa.Array:
        """The tokens, with each mark as its shape's token."""
        shapes = pc.index_in(tokens, pa.array(self._marks, pa.string()))
        return pc.coalesce(pa.array(self._tokens, pa.string()).take(shapes), tokens)

    def locate(self, text: str, tokens: list[str]) -> Integers:
        """[tokens, 2]: where each token of the masked paragraphs starts and ends in the text."""
        places = np.array([*character_places(text), (len(text), len(text))])
        kept, clean = np.ones(len(places), bool), paragraphs(text)
        starts = offsets_of(np.array([len(own) - own.count(" ") for own in clean], int))
        for number, pattern in self._likely(clean):
            before = starts[number] + offsets_of(np.array([c != " " for c in clean[number]]))
            for match in pattern.finditer(clean[number]):
                start, end = before[list(match.span())].clip(max=len(places) - 1)
                places[start, 1], kept[start + 1 : end] = places[end - 1, 1], False
        widths = [1 if token in self._tokens else len(token) - token.count(" ") for token in tokens]
        bounds = offsets_of(np.array(widths, int))
        firsts, lasts = (
            places[kept].take(n, 0, mode="clip") for n in (bounds[:-1], bounds[1:] - 1)
        )
        return np.stack([firsts[:, 0], lasts[:, 1]], 1)

    def _likely(self, clean: list[str]) -> Iterator[tuple[int, regex.Pattern[str]]]:
        """Each paragraph that has a clue, with one pattern for the shapes whose clues it has."""
        if not self._shapes:
            return
        numbers, found = np.arange(len(clean)), np.ones((len(clean), len(self._shapes)), bool)
        if sum(map(len, clean)) > _CHARACTERS_WORTH_CLUES:
            texts, clues = pa.array(clean, pa.string()), [shape.clue for shape in self._shapes]
            numbers = np.flatnonzero(pc.match_substring_regex(texts, "|".join(clues)))
            texts = texts.take(numbers)
            found = np.column_stack([pc.match_substring_regex(texts, clue) for clue in clues])
        for number, own in zip(numbers.tolist(), found, strict=True):
            if (key := own.tobytes()) not in self._patterns:
                groups = (f"(?P<_{n}>{s.pattern})" for n, s in enumerate(self._shapes) if own[n])
                self._patterns[key] = regex.compile("|".join(groups))
            yield number, self._patterns[key]

    def _mark(self, match: regex.Match[str]) -> str:
        return f" {self._marks[int(match.lastgroup[1:])]} "
