"""Noticing text in a script that `corpus.language` cannot split into words."""

import pyarrow as pa
import pyarrow.compute as pc

from seqcnn.model.errors import InputError

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 500, 2000
_UNSPACED = {
    "ja": ("Japanese", r"[\p{Hiragana}\p{Katakana}]", 0.2),
    "zh": ("Chinese", r"\p{Han}", 0.5),
    "th": ("Thai", r"\p{Thai}", 0.5),
}
"""Languages without spaces: a name, their script, and the share of it that gives one away."""


def unspaced_language(texts: pa.Array) -> str | None:
    """The code of the texts' language, if it puts no spaces between words and nobody else has."""
    sample = pc.utf8_slice_codeunits(texts[:_SAMPLE_TEXTS], 0, _SAMPLE_CHARACTERS)

    def count(pattern: str) -> int:
        return pc.sum(pc.count_substring_regex(sample, pattern), min_count=0).as_py()

    letters = count(r"\pL")
    if letters <= 8 * count(" "):
        return None
    found = (
        code for code, (_, script, share) in _UNSPACED.items() if count(script) > share * letters
    )
    return next(found, None)


def check_language(texts: pa.Array, language: str) -> None:
    if language not in _UNSPACED and (code := unspaced_language(texts)):
        raise InputError(
            f'The texts look {_UNSPACED[code][0]}, but corpus.language is "{language}", which '
            f"would take whole sentences for words. Set corpus.language to {code} in params.yaml."
        )
