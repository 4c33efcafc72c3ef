"""Each row's labels, from the columns that `corpus` names."""

from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from seqcnn.model.errors import InputError
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus import label_cells
from seqcnn.pipeline.corpus.label_cells import NotLabels
from seqcnn.pipeline.corpus.labels import Renames
from seqcnn.pipeline.corpus.readers.columns import Column
from seqcnn.pipeline.corpus.readers.table import Place, Row, Table, as_text
from seqcnn.pipeline.corpus.records import mend

_ANSWERS = {"accept", "reject", "ignore"}


class State(StrEnum):
    """What an empty list or a rejection means is settled once all of train is read."""

    LABELLED = ""
    NO_LABEL = "no label"
    EMPTY = "an empty list of labels"
    REJECTED = "a rejected label"
    LEFT_OUT = "left out by corpus.labels"


class Labels(NamedTuple):
    names: list[str]
    state: State = State.LABELLED


NO_LABEL = Labels([], State.NO_LABEL)


class RowLabels:
    """`first_rows` show whether the table has Prodigy's answers, and multi-hot lists."""

    def __init__(self, table: Table, corpus: Corpus, first_rows: list[Row]) -> None:
        self._table, self._separator = table, corpus.label_separator
        self._renames = Renames(corpus.labels)
        fix = "Set corpus.label_column in params.yaml."
        self._columns = {name: table.require(name, fix) for name in corpus.label_columns}
        self._only, *others = self._columns.values()
        self._answer = _answer_column(table, corpus, first_rows)
        self._of_text = lru_cache(2**16)(self._of_cell)
        self._flags = 0 if others else self._count_flags(first_rows)
        """The length of its multi-hot lists, if it has those."""

    def __call__(self, place: Place, row: Row) -> Labels:
        try:
            if len(self._columns) > 1:
                labels = self._of_cell({name: own.of(row) for name, own in self._columns.items()})
            else:
                cell = self._only.of(row)
                labels = self._of_text(cell) if isinstance(cell, str) else self._of_cell(cell)
        except NotLabels as error:
            raise InputError(f"{self._table.where(place)}, has the label {error}") from error
        if self._answer is None or (answer := _answer(self._answer, row)) == "accept":
            return labels
        is_rejected = answer == "reject" and labels.names
        return Labels(labels.names, State.REJECTED) if is_rejected else NO_LABEL

    def _of_cell(self, cell: Any) -> Labels:
        value = self._parsed(cell)
        if self._flags and value and isinstance(value, list):
            if len(flags := label_cells.flags_in(value) or []) != self._flags:
                raise NotLabels(
                    f"{value}, but the rows above have a 0 or a 1 for each of {self._flags} "
                    "classes. Correct it."
                )
            value = {str(number): flag for number, flag in enumerate(flags)}
        if scores := label_cells.scores_in(value):
            names = label_cells.chosen(scores)
        elif not (names := label_cells.names_in(value if scores is None else None)):
            return Labels([], State.EMPTY) if isinstance(value, list | dict) else NO_LABEL
        kept = [own for name in names if (own := self._renames(mend(name))) is not None]
        return Labels(kept, State.LEFT_OUT if names and not kept else State.LABELLED)

    def _parsed(self, cell: Any) -> Any:
        if isinstance(cell, list | dict):
            return cell
        return label_cells.parse(as_text(cell), self._separator)

    def _count_flags(self, rows: list[Row]) -> int:
        """Lists of the numbers of classes would differ in length, or hold more than 0 and 1."""
        lengths = set[int]()
        for row in rows:
            if (value := self._parsed(self._only.of(row))) and value != [""]:
                lengths.add(len(label_cells.flags_in(value) or []))
                if 0 in lengths or len(lengths) > 1:
                    return 0
        return max(lengths, default=0)


def _answer_column(table: Table, corpus: Corpus, rows: list[Row]) -> Column | None:
    """Prodigy's, which says whether a row's label was accepted."""
    if corpus.answer_column is not None:
        return table.find(corpus.answer_column) if corpus.answer_column else None
    column = table.find("answer")
    if not column or column in map(table.find, corpus.text_columns + corpus.label_columns):
        return None
    answers = [own for row in rows if (own := _answer(column, row))]
    return column if sum(own in _ANSWERS for own in answers) > 0.8 * len(answers) else None


def _answer(column: Column, row: Row) -> str:
    return as_text(column.of(row)).strip().lower()
