"""The user's file of new texts, a block at a time."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, filterfalse, islice
from pathlib import Path

from seqcnn.model.log import log
from seqcnn.model.saving import manifest
from seqcnn.pipeline.corpus import records
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.columns import Column, is_number
from seqcnn.pipeline.corpus.readers.table import Request, Rows, Skipped, Table, describe_remarks

STANDARD_INPUT = Path("-")


@dataclass(frozen=True)
class Columns:
    """The input's columns that the user has named."""

    text: Sequence[str] | None
    id: str | None
    keep: Sequence[str] = ()
    keep_all: bool = False
    keep_labels: bool = False
    """Those that training read, if the input has them."""


@dataclass(frozen=True)
class Source:
    """Rows that follow each other, by column."""

    ids: list[str]
    texts: list[str]
    kept: dict[str, list[str]]


def read_source(model: Path, source: Path, request: Request, columns: Columns) -> Iterator[Source]:
    """Columns that are not named are those of `model`'s training. Blank rows are left out."""
    with manifest.opened(model) as stored:
        settings, corpus = (
            stored.text_settings(),
            stored.about().get("params", {}).get("corpus", {}),
        )
    if columns.keep_labels:
        labels = corpus.get("label_column", ())
        columns = replace(columns, keep=[labels] if isinstance(labels, str) else labels)
    request = replace(request, text_columns=tuple(columns.text or settings.text_columns))
    with _as_file(source) as path:
        yield from _blocks(read_tables(path, request), request, columns, settings.id_column)


def _blocks(
    tables: Iterator[Table], request: Request, columns: Columns, usual_id: str | None
) -> Iterator[Source]:
    numbers, kept = map(str, count(1)), None
    for table in tables:
        text_columns = text_columns_in(table, request.text_columns, bool(columns.text))
        if columns.id:
            id_column: Column | None = table.require(columns.id, "Correct --id-column.")
        else:
            id_column = table.find(usual_id or "id") or table.find("id")
        if kept is None:
            everything = [own for own in table.columns if own.strip() and Column(own) != id_column]
            kept = everything if columns.keep_all else columns.keep
            kept = list(filter(table.find, kept)) if columns.keep_labels else kept
        carried = {name: table.require(name, "Correct --keep.") for name in kept}

        for block in records.blocks(replace(table, rows=_documents(table)), text_columns):
            if id_column:
                ids = records.cells(block, id_column)
            elif table.unit == "file":
                ids = list(map(str, block.places))
            else:
                ids = list(islice(numbers, len(block.rows)))
            cells = {name: records.cells(block, column) for name, column in carried.items()}
            yield Source(ids, block.texts, cells)
        for line in describe_remarks(table.remarks):
            log.warning(f"Warning: in {table.name}, {line}")


def text_columns_in(table: Table, names: Sequence[str], are_given: bool) -> list[Column]:
    """The numbers by which training found them do not suit a file with a header."""
    if not are_given and table.has_header and not {*names} <= {*table.columns}:
        names = list(filterfalse(is_number, names)) or ["text"]
    fix = "Name the right one with --text-column, or pass --lines if each line is a text."
    return [table.require(name, fix) for name in names]


def _documents(table: Table) -> Rows:
    for place, row in table.rows:
        if row:
            yield place, row
        elif isinstance(row, Skipped):
            table.remarks[f"{table.unit}s were left out ({row.reason})"].append(place)


@contextmanager
def _as_file(source: Path) -> Iterator[Path]:
    """A pipe is copied to disk first, because telling a file's format takes more than one pass."""
    if source != STANDARD_INPUT and not source.is_fifo():
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "standard input")
        with path.open("wb") as copy:
            pipe = sys.stdin.buffer if source == STANDARD_INPUT else source.open("rb")
            shutil.copyfileobj(pipe, copy)
        yield path
