"""Filling in the corpus section from a look at the train file."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

import pyarrow as pa

from seqcnn.model.errors import InputError
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus.ingestion import request_for
from seqcnn.pipeline.corpus.labels import likely_separator
from seqcnn.pipeline.corpus.languages import unspaced_language
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.table import Table, as_text, listing
from seqcnn.pipeline.corpus.records import mend

_SAMPLE_ROWS = 2000
_TEXT_NAMES = {*"text review body content comment message description sentence".split()}
_LABEL_NAMES = {*"label labels class category sentiment target topic tags stars rating".split()}


def guess_corpus(path: Path, corpus: Corpus, given: set[str]) -> dict[str, Any]:
    """Values for those params of `corpus` that the user has not `given`."""
    table, sample = _sample(path, corpus)
    chosen: dict[str, Any] = {}

    def choose(param: str, names: Sequence[str], fitting: list[str], usual: set[str]) -> list[str]:
        fix = f"Name the right one with --{param.replace('_', '-')} NAME."
        if param in given:
            return [table.require(name, fix) for name in names]
        chosen[param] = table.find(names[0]) or _only(table, param, fitting, usual, fix)
        return [chosen[param]]

    prose = [name for name, cells in sample.items() if _is_prose(cells)]
    texts = choose("text_column", corpus.text_columns, prose, _TEXT_NAMES)
    others = {name: cells for name, cells in sample.items() if name not in texts}
    repeating = [
        name for name, cells in others.items() if 0 < len(set(cells) - {""}) <= 0.8 * len(cells)
    ]
    [label] = choose("label_column", [corpus.label_column], repeating, _LABEL_NAMES)

    ids = [
        name
        for name, cells in others.items()
        if "id" in _words(name) and len(set(cells)) == len(cells)
    ]
    chosen["id_column"] = table.find("id") or (ids[0] if len(ids) == 1 else None)
    chosen["label_separator"] = likely_separator(set(sample[label]))
    chosen["language"] = unspaced_language(pa.array(sample[texts[-1]]))
    return {param: value for param, value in chosen.items() if value and param not in given}


def sample_texts(path: Path, corpus: Corpus) -> list[str]:
    table, sample = _sample(path, corpus)
    return sample[table.require(corpus.text_columns[-1], "Correct corpus.text_column.")]


def _sample(path: Path, corpus: Corpus) -> tuple[Table, dict[str, list[str]]]:
    """Each column's first cells."""
    table = next(read_tables(path, request_for(corpus, "train")))
    rows = list(islice((row for _, row in table.rows if row), _SAMPLE_ROWS))
    if not rows:
        raise InputError(
            f"{path} has no rows. It should hold a header and then a row for each text."
        )
    names = filter(str.strip, table.columns)
    return table, {name: [mend(as_text(row.get(name))) for row in rows] for name in names}


def _only(table: Table, param: str, fitting: list[str], usual: set[str], fix: str) -> str:
    named = [name for name in fitting if usual & _words(name)]
    if len(named or fitting) != 1:
        raise InputError(
            f"It is not plain which column of {table.name} is the {param.partition('_')[0]} "
            f"(it has: {listing(table.columns)}). {fix}"
        )
    return (named or fitting)[0]


def _is_prose(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()] or [""]
    words = mean(len(cell.split()) if cell.isascii() else len(cell) / 4 for cell in filled)
    return words >= 3 and len(set(filled)) > len(filled) / 10


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
