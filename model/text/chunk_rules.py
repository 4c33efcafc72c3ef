"""spaCy's tokens for one chunk of text, with as few calls to its tokenizer as can be."""

import re

from spacy.language import Language
from spacy.tokenizer import Tokenizer

SEPARATOR = "\n"  # The one character that no clean paragraph holds.
MAX_RUN = 128
"""A longer run without a space is cut, because spaCy's time grows with its square."""
_LONG_RUN = re.compile(rf"\S{{{MAX_RUN}}}(?=\S)")
_UNSPACED_PIECE = re.compile(r"\S.{0,11999}(?:$|(?<=[。！？ ]))|.{12000}")
_LETTERS, _STAND_IN = re.compile("([a-z]{4,})"), "qqqq"
_MAX_PATTERN = 60
"""Beyond this, a rule for web addresses counts letters."""


def cut_long_runs(text: str) -> str:
    return _LONG_RUN.sub(r"\g<0> ", text) if len(text) > MAX_RUN else text


def cut_unspaced(paragraph: str) -> list[str]:
    """Japanese's tokenizer refuses over 49,149 bytes. A cut comes after a sentence if it can."""
    return [piece.strip() for piece in _UNSPACED_PIECE.findall(paragraph)]


class ChunkRules:
    """To the rules, all runs of small letters are alike, unless one of them spells the run out.

    So `"well-known"` and `"hard-boiled"` have one pattern, and spaCy is asked about that.
    """

    def __init__(self, nlp: Language) -> None:
        self._tokenizer = tokenizer = nlp.tokenizer
        self.splits_on_spaces = isinstance(tokenizer, Tokenizer)
        self.special_cases = set(getattr(tokenizer, "rules", None) or ())
        self._has_patterns = self.splits_on_spaces and not getattr(tokenizer, "token_match", None)
        self._templates: dict[str, str] = {}
        names = "prefix_search", "suffix_search", "infix_finditer", "url_match"
        rules = filter(None, (getattr(tokenizer, name, None) for name in names))
        sources = [*self.special_cases, *(rule.__self__.pattern for rule in rules), _STAND_IN]
        self._spelt_out = set(_LETTERS.findall(" ".join(sources)))

    def __call__(self, chunk: str) -> str:
        """The tokens, joined by the separator."""
        if not self.splits_on_spaces:
            return SEPARATOR.join(map(self._ask, cut_unspaced(chunk)))
        if len(chunk) > MAX_RUN and " " not in chunk:
            pieces = cut_long_runs(chunk).split()
            tokens = {piece: self(piece) for piece in set(pieces)}
            return SEPARATOR.join(tokens[piece] for piece in pieces)
        if chunk.isascii() and chunk.isalpha() and chunk not in self.special_cases:
            return chunk
        if not self._has_patterns or len(chunk) > _MAX_PATTERN:
            return self._ask(cut_long_runs(chunk))
        parts = _LETTERS.split(chunk)
        if not self._spelt_out.isdisjoint(runs := parts[1::2]):
            return self._ask(chunk)
        pattern = _STAND_IN.join(parts[::2])
        if (template := self._templates.get(pattern)) is None:
            cut = self._ask(pattern)
            whole = cut.count(_STAND_IN) == len(runs)  # Or a rule cuts into runs of letters.
            template = cut.replace("%", "%%").replace(_STAND_IN, "%s") * whole
            self._templates[pattern] = template
        return template % tuple(runs) if template else self._ask(chunk)

    def forget(self) -> None:
        self._templates.clear()

    def _ask(self, chunk: str) -> str:
        return SEPARATOR.join([token.text for token in self._tokenizer(chunk)])
