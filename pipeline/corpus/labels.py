"""Class names. They are opaque text: `01` and `1` differ, and `NA` is a class."""

import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from seqcnn.pipeline.corpus.label_cells import is_bracketed

MAX_CLASSES = 5000

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_NUMBER = r"-?\d+(?:\.\d+)?"
_COMPARISON = re.compile(rf"(<=|>=|<|>) *({_NUMBER})")
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\ufeff"))
_WHOLE_FLOAT = re.compile(r"^(-?(?:0|[1-9]\d*))\.0+$")
"""As pandas writes a whole number, in a column that has a gap."""


class Renames:
    """Applies `corpus.labels`. None stands for a label whose rows are left out."""

    def __init__(self, renames: Mapping[str, str | None]) -> None:
        self._renames = renames
        self._folded = {fold(old): new for old, new in renames.items()}
        self._ranges = [
            (_COMPARISONS[match[1]], float(match[2]), new)
            for old, new in renames.items()
            if (match := _COMPARISON.fullmatch(old))
        ]

    def __call__(self, label: str) -> str | None:
        if label.strip() in self._renames:
            return self._renames[label.strip()]
        if fold(label) in self._folded:
            return self._folded[fold(label)]
        if re.fullmatch(_NUMBER, label.strip()):
            for compare, bound, new in self._ranges:
                if compare(float(label), bound):
                    return new
        return self._renames.get("*", label)


@lru_cache(2**16)
def fold(label: str) -> str:
    """The same for all the spellings of a class."""
    words = unicodedata.normalize("NFKC", label).casefold().translate(_INVISIBLE).split()
    return _WHOLE_FLOAT.sub(r"\1", " ".join(words))


def likely_separator(labels: set[str]) -> str | None:
    """The mark in labels that are lists, which shows by their parts recurring in other labels."""
    if all(map(is_bracketed, labels)) and any("," in label for label in labels):
        return ","
    for separator in ";|,#":
        lists = [[fold(part) for part in label.split(separator) if part] for label in labels]
        uses = Counter(part for parts in lists for part in parts)
        recurring = [all(uses[part] > 1 for part in parts) for parts in lists if len(parts) > 1]
        alone = any(len(parts) == 1 and uses[parts[0]] > 1 for parts in lists)
        if alone and sum(recurring) >= len(recurring) / 2 > 0:
            return separator
    return None


def count_spellings(rows: pl.LazyFrame) -> pl.DataFrame:
    """Each `spelling` with its `count`, its `folded` form, and its class's `name`.

    That is the commonest spelling, but `1` goes before `1.0`.
    """
    counts = rows.select(spelling=pl.col("labels").explode()).group_by("spelling").len("count")
    ranked = sorted(
        counts.collect().rows(),
        key=lambda row: (bool(_WHOLE_FLOAT.match(row[0])), -row[1], row[0].swapcase()),
    )
    spellings = pl.DataFrame(
        [(typed, count, fold(typed), " ".join(typed.split())) for typed, count in ranked],
        {"spelling": pl.String, "count": pl.Int64, "folded": pl.String, "name": pl.String},
        orient="row",
    )
    return spellings.with_columns(pl.col("name").first().over("folded"))


def respell(names: Mapping[str, str]) -> pl.Expr:
    """The column `labels`, with each class once."""
    return pl.col("labels").list.eval(pl.element().replace(names)).list.unique().list.sort()
