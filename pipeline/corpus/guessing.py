"""Filling in the corpus section from a look at the train file."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from statistics import mean
from typing import Any

import pyarrow as pa

from seqcnn.model.errors import InputError
from seqcnn.model.log import log
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus import label_cells
from seqcnn.pipeline.corpus.exports import TOOLS, Export
from seqcnn.pipeline.corpus.ingestion import request_for
from seqcnn.pipeline.corpus.labels import likely_separator
from seqcnn.pipeline.corpus.languages import unspaced_language
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.table import Row, Table, as_text, listing
from seqcnn.pipeline.corpus.records import mend

_SAMPLE_ROWS = 2000
_LAYOUT = "header", "text_column", "label_column", "id_column", "answer_column"
_TEXT_NAMES = {*"text review body content comment message description sentence".split()}
_LABEL_NAMES = {*"label labels class category sentiment target topic tags stars rating".split()}


def has_columns(path: Path, corpus: Corpus) -> bool:
    table = next(read_tables(path, request_for(corpus, "train")))
    names = corpus.text_columns + corpus.label_columns
    return corpus.header is not False and all(map(table.find, names))


def guess_again(path: Path, corpus: Corpus, given: Collection[str]) -> dict[str, Any]:
    """For another file than the one that `corpus` describes."""
    fresh = Corpus(files=corpus.files)
    usual = {param: getattr(fresh, param) for param in _LAYOUT if param not in given}
    return usual | guess_corpus(path, replace(corpus, **usual), {*given, "language"})


def guess_corpus(path: Path, corpus: Corpus, given: Collection[str]) -> dict[str, Any]:
    """Values for those params of `corpus` that the user has not `given`. It says each."""
    table, rows = _sample(path, corpus)
    table.check_header()
    export = Export({})
    for tool, recognise in TOOLS.items():
        if found := recognise(table, rows):
            log.info(f"{path} looks like an export of {tool}")
            export = found
            break
    guess = _Guess(table, rows, export)
    texts = guess.named("text_column", corpus.text_columns, given) or guess.texts()
    labels = guess.named("label_column", corpus.label_columns, given) or guess.labels(texts)
    parsed = (label_cells.parse(cell, None) for cell in set(guess.cells(labels[0])))
    chosen = {
        "header": False if table.has_header is False else None,
        "text_column": texts if len(texts) > 1 else texts[0],
        "label_column": labels if len(labels) > 1 else labels[0],
        "id_column": guess.id([*texts, *labels]),
        "label_separator": likely_separator(
            {own for own in parsed if own and isinstance(own, str)}
        ),
        "language": unspaced_language(pa.array(guess.cells(texts[-1]))),
    } | export.params
    chosen = {key: own for key, own in chosen.items() if own is not None and key not in given}
    for param, value in chosen.items():
        log.info(f"Chose corpus.{param}: {json.dumps(value, ensure_ascii=False)}")
    return chosen


def _sample(path: Path, corpus: Corpus) -> tuple[Table, list[Row]]:
    """A file may be sorted by its label. So unless that is named, the rows come from all over."""
    tables = read_tables(path, request_for(corpus, "train"))
    table = next(tables)
    rows: Iterator[Row] = (row for own in chain([table], tables) for _, row in own.rows if row)
    is_named = all(map(table.find, corpus.label_columns))
    sample, step = list[Row](), 1
    for number, row in enumerate(islice(rows, _SAMPLE_ROWS if is_named else None)):
        if number % step == 0:
            sample.append(row)
        if len(sample) > _SAMPLE_ROWS:
            sample, step = sample[::2], 2 * step
    if not sample:
        raise InputError(
            f"{path} has no rows. It should hold a header and then a row for each text."
        )
    return table, sample


@dataclass(frozen=True)
class _Guess:
    table: Table
    rows: list[Row]
    export: Export

    def named(self, param: str, names: tuple[str, ...], given: Collection[str]) -> list[str]:
        """The params' own columns, if the user gave them or the table has them."""
        if param in given:
            return [str(self.table.require(name, _flag(param))) for name in names]
        found = list(map(self.table.find, names))
        return list(map(str, found)) if all(found) else []

    def texts(self) -> list[str]:
        """With no names to go by, all prose is text, such as a title and a body."""
        names = self.export.texts or self._plain
        words = {name: _words_in(self.cells(name)) for name in names}
        prose = [name for name in names if words[name] >= 3]
        varied = [name for name in prose if self._share_distinct(name) > 0.1]
        short = [name for name in names if words[name] >= 1.5 or len(names) == 1]
        fitting = varied or prose or short
        if fitting and self.table.has_header is False:
            return fitting
        return [self._only("text_column", fitting, _TEXT_NAMES)]

    def labels(self, texts: list[str]) -> list[str]:
        names = [name for name in self.export.labels or self._plain if name not in texts]
        if self.export.labels and len(names) == 1:
            return names
        repeating = [name for name in names if 0 < self._share_distinct(name) <= 0.8]
        varied = [name for name in repeating if len(set(self.cells(name))) > 1] or repeating
        flags = [name for name in repeating if self._is_flags(name)]
        if self.table.has_header is False:  # The label comes first or last, and has few values.
            fewest = min(varied, key=self._share_distinct, default=None)
            varied = [fewest] if fewest and fewest in (names[0], names[-1]) else varied
        is_one_named = len(_named_like(flags, _LABEL_NAMES)) == 1
        if len(flags) > 1 and set(varied) <= set(flags) and not is_one_named:
            return flags
        return [self._only("label_column", varied, _LABEL_NAMES)]

    def id(self, taken: list[str]) -> str | None:
        names = [name for name in self.table.columns if name not in taken]
        ids = [name for name in _named_like(names, {"id"}) if self._share_distinct(name) == 1]
        return str(own) if (own := self.table.find("id")) else ids[0] if len(ids) == 1 else None

    def cells(self, name: str) -> list[str]:
        """A list or a mapping as JSON."""
        column = self.table.require(name, "")
        values = (column.of(row) for row in self.rows)
        return [
            json.dumps(own, default=str) if isinstance(own, list | dict) else mend(as_text(own))
            for own in values
        ]

    @cached_property
    def _plain(self) -> list[str]:
        """The columns and paths that hold no objects. A mapping of scores counts as one cell."""
        names = [name for name in (*self.table.columns, *self.table.paths) if name.strip()]
        parents = {path.rpartition(".")[0] for path in self.table.paths}
        return [name for name in names if name not in parents or _named_like([name], _LABEL_NAMES)]

    def _share_distinct(self, name: str) -> float:
        filled = list(filter(str.strip, self.cells(name)))
        return len(set(filled)) / max(1, len(filled))

    def _is_flags(self, name: str) -> bool:
        return all(label_cells.score(cell) in (0, 1) for cell in self.cells(name) if cell.strip())

    def _only(self, param: str, fitting: list[str], usual: set[str]) -> str:
        likeliest = _named_like(fitting, usual) or fitting
        if len(likeliest) != 1:
            raise InputError(
                f"It is not plain which column of {self.table.name} is the "
                f"{param.partition('_')[0]} (it has: {listing(self._shown(param))}). {_flag(param)}"
            )
        return likeliest[0]

    def _shown(self, param: str) -> list[str]:
        if self.table.has_header is False:
            return [f"{name} such as {self.cells(name)[0]!r}" for name in self.table.columns]
        own = self.export.texts if param == "text_column" else self.export.labels
        return own or self._plain


def _flag(param: str) -> str:
    return f"Name the right one with --{param.replace('_', '-')}, which sets corpus.{param}."


def _words_in(cells: list[str]) -> float:
    """On average. A date or a number has none."""
    filled = [cell[:1000] for cell in cells if cell.strip()] or [""]
    if mean(sum(map(str.isdigit, cell)) / max(1, len(cell)) for cell in filled) > 0.35:
        return 0
    return mean(len(cell.split()) if cell.isascii() else len(cell) / 4 for cell in filled)


def _named_like(names: list[str], usual: set[str]) -> list[str]:
    """Of a path, the last name counts."""
    words = (re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name.rpartition(".")[2]) for name in names)
    return [
        name for name, own in zip(names, words, strict=True) if usual & set(map(str.lower, own))
    ]
