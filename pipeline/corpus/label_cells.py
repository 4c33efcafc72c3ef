"""The names in a label cell: one, a list, or a mapping of scores, each also written out as text."""

import ast
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from seqcnn.pipeline.corpus.readers.json_records import DECODER
from seqcnn.pipeline.corpus.readers.table import as_text, listing

_FLAGS = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "y", "x"], 1.0),
    **dict.fromkeys(["0", "0.0", "false", "no", "n"], 0.0),
}
_LONGEST_LIST = 100_000
_ITEM = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\d.]+)(\s+(?=['"\d]))?""")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]|\{([^{}]*)\}")


class NotLabels(ValueError):
    """Its text says what the cell holds, and what to do."""


def parse(cell: str, separator: str | None) -> Any:
    """The list or mapping that the text stands for, or else the text."""
    text = cell.strip()
    is_quoted = "'" in text or '"' in text
    if text.startswith(("[", "{", "(")) and (is_quoted or separator != "" or text == "[]"):
        value = _literal(text)
        if isinstance(value, list | dict) or (is_quoted and isinstance(value, tuple)):
            return value if isinstance(value, dict) else list(value)
    return split(text, separator) if separator else cell


def split(text: str, separator: str) -> list[str]:
    """Commas may also stand in brackets, as in `[a, b]` or a database's `{a,"b c"}`."""
    if separator == "," and (inside := _BRACKETED.fullmatch(text)):
        return [name.strip(" '\"") for name in (inside[1] or inside[2] or "").split(",")]
    return text.split(separator)


def is_bracketed(label: str) -> bool:
    return bool(_BRACKETED.fullmatch(label))


def _literal(text: str) -> Any:
    """JSON, or as Python or NumPy prints a value."""
    with suppress(ValueError, RecursionError):
        return DECODER.decode(text)
    with_commas = _ITEM.sub(lambda item: item[1] + "," * bool(item[2]), text[:_LONGEST_LIST])
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = ast.literal_eval(with_commas)
        return sorted(value) if isinstance(value, set) else value
    return None


def scores_in(value: Any) -> Mapping[str, float] | None:
    """Of `{"a": 1, "b": 0}`, or of a list of `{"label": "a", "score": 1}`."""
    match value:
        case [{"label": _, "score": _} | {"label": _, "value": _}, *_] if _are_objects(value):
            value = {as_text(own.get("label")): own.get("score", own.get("value")) for own in value}
    if not isinstance(value, dict):
        return None
    scores = {name: score(own) for name, own in value.items() if as_text(own).strip()}
    if all(0 <= own <= 1 for own in scores.values()):
        return scores
    if len(value) == 1:
        return None
    name = next(name for name, own in scores.items() if not 0 <= own <= 1)
    raise NotLabels(
        f'"{listing([as_text(value[name])])}" under "{name}", which is not from 0 to 1. If the '
        "class stands in one field, give its dotted path in corpus.label_column."
    )


def chosen(scores: Mapping[str, float]) -> list[str]:
    """Those of a half or more. Of probabilities that add up to 1, at least the highest."""
    is_whole = math.isclose(sum(scores.values()), 1, abs_tol=0.02)
    least = min(0.5, max(scores.values())) if is_whole else 0.5
    return [as_text(name) for name, own in scores.items() if own >= least]


def names_in(value: Any) -> list[str]:
    """A mapping with one key, such as `{"choices": [...]}`, only wraps them."""
    match value:
        case dict() if len(value) == 1:
            return names_in(*value.values())
        case list() if not any(isinstance(own, list) for own in value):
            return [name for own in value for name in names_in(own)]
        case dict() | list():
            raise NotLabels(
                f"{listing([str(value)])}, which is not a class or a list of classes. If the class "
                "stands in one field, give its dotted path in corpus.label_column."
            )
    return [as_text(value)] if as_text(value).strip() else []


def flags_in(value: Any) -> list[float] | None:
    """Of a list that could have a 0 or a 1 for each class."""
    if not isinstance(value, list) or len(value) < 2:
        return None
    typed = [as_text(own).strip().lower() for own in value]
    is_flags = all(own in _FLAGS and own[0] in "01tf" for own in typed)
    return [_FLAGS[own] for own in typed] if is_flags else None


def _are_objects(items: list[Any]) -> bool:
    return all(isinstance(item, dict) for item in items)


def score(cell: Any) -> float:
    """NaN for what is neither a number nor a yes or a no."""
    if isinstance(cell, list | dict):
        return math.nan
    text = as_text(cell).strip().lower()
    try:
        return _FLAGS[text] if text in _FLAGS else float(text)
    except ValueError:
        return math.nan
