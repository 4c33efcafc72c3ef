"""From a cell to class names. Labels are opaque text: `01` and `1` differ, and `NA` is a class."""

import ast
import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import polars as pl

from seqcnn.pipeline.corpus.readers.table import as_text
from seqcnn.pipeline.corpus.records import mend

MAX_CLASSES = 5000

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_NUMBER = r"-?\d+(?:\.\d+)?"
_COMPARISON = re.compile(rf"(<=|>=|<|>) *({_NUMBER})")
_QUOTED = r"""\s*(?:'[^'\\\n]*'|"[^"\\\n]*")\s*"""
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\ufeff"))
_WRITTEN_LIST = re.compile(rf"\[(?:{_QUOTED}(?:,{_QUOTED})*)?\]")

NO_LABEL, LEFT_OUT = "no label", "left out by corpus.labels"


class LabelRules:
    """Applies `corpus.label_separator` and `corpus.labels`."""

    def __init__(self, renames: Mapping[str, str | None], separator: str | None) -> None:
        self._renames, self._separator = renames, separator
        self._folded = {fold(old): new for old, new in renames.items()}
        self._ranges = [
            (_COMPARISONS[match[1]], float(match[2]), new)
            for old, new in renames.items()
            if (match := _COMPARISON.fullmatch(old))
        ]
        self._read = lru_cache(maxsize=2**16)(self._read_cell)

    def __call__(self, cell: Any) -> list[str] | str:
        """The cell's labels, or the reason to drop its row."""
        return self._read(tuple(map(as_text, cell)) if isinstance(cell, list) else as_text(cell))

    def _read_cell(self, cell: str | tuple[str, ...]) -> list[str] | str:
        if isinstance(cell, tuple):
            names = list(cell)
        elif _WRITTEN_LIST.fullmatch(cell):  # As pandas saves a list to CSV.
            names = ast.literal_eval(cell)
        elif self._separator:
            names = cell.split(self._separator)
        elif cell.strip():
            names = [cell]
        else:
            return NO_LABEL
        renamed = [self._rename(mend(name)) for name in names if name.strip()]
        kept = [name for name in renamed if name is not None]
        return LEFT_OUT if renamed and not kept else kept

    def _rename(self, label: str) -> str | None:
        if label.strip() in self._renames:
            return self._renames[label.strip()]
        if fold(label) in self._folded:
            return self._folded[fold(label)]
        if re.fullmatch(_NUMBER, label.strip()):
            for compare, bound, new in self._ranges:
                if compare(float(label), bound):
                    return new
        return self._renames.get("*", label)


def fold(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().translate(_INVISIBLE).split())


def likely_separator(labels: set[str]) -> str | None:
    """The mark in labels that are lists, which shows by their parts recurring in other labels."""
    for separator in ";|,":
        lists = [label.split(separator) for label in labels if not _WRITTEN_LIST.fullmatch(label)]
        uses = Counter(fold(part) for parts in lists for part in parts)
        recurring = [
            all(uses[fold(part)] > 1 for part in parts) for parts in lists if len(parts) > 1
        ]
        alone = any(len(parts) == 1 and uses[fold(parts[0])] > 1 for parts in lists)
        if alone and sum(recurring) > len(recurring) / 2:
            return separator
    return None


def count_spellings(rows: pl.LazyFrame) -> pl.DataFrame:
    """Each `spelling` with its `count`, its `folded` form, and its class's commonest `name`."""
    counts = rows.select(spelling=pl.col("labels").explode()).group_by("spelling").len("count")
    ranked = sorted(counts.collect().rows(), key=lambda row: (-row[1], row[0].swapcase()))
    spellings = pl.DataFrame(
        [(typed, count, fold(typed), " ".join(typed.split())) for typed, count in ranked],
        {"spelling": pl.String, "count": pl.Int64, "folded": pl.String, "name": pl.String},
        orient="row",
    )
    return spellings.with_columns(pl.col("name").first().over("folded"))


def respell(names: Mapping[str, str]) -> pl.Expr:
    """The column `labels`, with each class once."""
    return pl.col("labels").list.eval(pl.element().replace(names)).list.unique().list.sort()
