"""Checking a user's file row by row, into Parquet."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.model.errors import InputError
from seqcnn.model.log import progress
from seqcnn.pipeline.config.params import OUT_OF_SCOPE, SPLITS, Corpus
from seqcnn.pipeline.corpus import records
from seqcnn.pipeline.corpus.account import Account
from seqcnn.pipeline.corpus.labels import MAX_CLASSES
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.columns import Column
from seqcnn.pipeline.corpus.readers.table import Request, Row, Skipped, Table, listing
from seqcnn.pipeline.corpus.records import Block
from seqcnn.pipeline.corpus.row_labels import NO_LABEL, Labels, RowLabels, State
from seqcnn.pipeline.corpus.spreadsheets import without_escape

DOCUMENTS = "documents.parquet"
SHEET, NEW, NEW_TEXTS = "sheet", "new", "new texts"
"""Read as a split is: a filled-in sheet, and a file for `evaluate`, with labels or without."""
_WITHOUT_LABELS = "unlabeled", OUT_OF_SCOPE, NEW_TEXTS
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "place": pa.string(),
        "text": pa.string(),
        "digest": pa.uint64(),
        "labels": pa.list_(pa.string()),
        "state": pa.string(),
        "group": pa.string(),
        "time": pa.string(),
    }
)


def ingest(
    source: Path, split: str, corpus: Corpus, target: Path, time_column: str | None = None
) -> dict[str, Any]:
    """Writes the usable rows of `source` to `target`, and returns the account of all its rows."""
    account, labels, uses = Account(str(source)), dict[str, None](), 0
    with pq.ParquetWriter(target, SCHEMA, use_dictionary=False, write_statistics=False) as file:
        batches = read_documents(source, split, corpus, account, time_column)
        for batch in progress(batches, f"Reading {split}"):
            file.write_batch(batch)
            if split == "train":
                labels |= dict.fromkeys(batch["labels"].flatten().unique().to_pylist())
                uses += len(batch["labels"].flatten())
            if len(labels) > MAX_CLASSES:
                break
    if len(labels) > MAX_CLASSES or (uses >= 20 and len(labels) > 0.8 * uses):
        raise InputError(
            f'{source} has {len(labels):,} different values of "{listing(corpus.label_columns)}" '
            f"in {account.kept:,} rows (such as {listing(labels, 3)}), so it looks like an id or "
            f"free text. Set corpus.label_column to a column of classes, at most {MAX_CLASSES:,} "
            'of them, or give numbers as ranges in corpus.labels, such as {"<3": low, "*": high}.'
        )
    if not account.kept:
        reasons = listing(f"{len(places):,} with {why}" for why, places in account.dropped.items())
        raise InputError(
            f"{source} has no usable rows (dropped: {reasons}). "
            "Check the file, and its columns under corpus in params.yaml."
        )
    return account.as_json(target)


def read_documents(
    source: Path, split: str, corpus: Corpus, account: Account, time_column: str | None = None
) -> Iterator[pa.RecordBatch]:
    for table in read_tables(source, request_for(corpus, split)):
        # One of a folder's tables names its file in each place.
        file = "" if table.name == str(source) else f"{Path(table.name).relative_to(source)}:"
        rows = ((f"{file}{place}", row) for place, row in table.rows) if file else table.rows
        columns = _Columns.of(table, split, corpus, time_column)
        yield from _check_rows(replace(table, rows=rows), columns, split, corpus, account)
        account.add_remarks(table, file)


def write_documents(texts: list[str], labels: list[list[str]], target: Path) -> None:
    """As `ingest` does, for texts that come from no file."""
    blanks = [""] * len(texts)
    rows = [blanks, blanks, texts, records.digests(texts), labels, blanks, blanks, blanks]
    pq.write_table(pa.table(rows, schema=SCHEMA), target, row_group_size=4096)


def request_for(corpus: Corpus, split: str) -> Request:
    return Request(
        text_columns=corpus.text_columns,
        label_columns=() if split in _WITHOUT_LABELS else corpus.label_columns,
        split=split if split in SPLITS else None,
        encoding=corpus.encoding,
        quoting=corpus.quoting,
        sheet=corpus.sheet,
        header=corpus.header,
        label_first=corpus.label_first,
    )


class _Columns(NamedTuple):
    texts: list[Column]
    id: Column | None
    group: Column | None
    time: Column | None

    @classmethod
    def of(cls, table: Table, split: str, corpus: Corpus, time_column: str | None) -> Self:
        def required(name: str, param: str) -> Column:
            return table.require(name, f"Set {param} in params.yaml.")

        def extra(name: str | None, param: str) -> Column | None:
            """Only train must have it."""
            if not name:
                return None
            return required(name, param) if split == "train" else table.find(name)

        return cls(
            [required(name, "corpus.text_column") for name in corpus.text_columns],
            extra(corpus.id_column, "corpus.id_column") or table.find("id"),
            extra(corpus.group_column, "corpus.group_column"),
            extra(time_column, "split.time_column"),
        )


def _check_rows(
    table: Table, columns: _Columns, split: str, corpus: Corpus, account: Account
) -> Iterator[pa.RecordBatch]:
    blocks = records.blocks(table, columns.texts)
    first, account.unit = next(blocks), table.unit
    labels_of = None if split in _WITHOUT_LABELS else RowLabels(table, corpus, first.rows)
    for block in chain([first], blocks):
        if labels_of:
            labels = list(map(labels_of, block.places, block.rows, strict=True))
        else:
            labels = [NO_LABEL if split == NEW_TEXTS else Labels([])] * len(block.rows)
        keep = _usable(block, labels, split, account)
        kept, labels = block.only(keep), list(compress(labels, keep))
        texts, places = list(map(records.mend, kept.texts)), list(map(str, kept.places))
        account.mended += sum(map(str.__ne__, texts, kept.texts, strict=True))
        texts = list(map(without_escape, texts)) if split == SHEET else texts
        blanks = [""] * len(texts)
        cells = {
            "id": records.cells(kept, columns.id) if columns.id else places,
            "place": places,
            "text": texts,
            "digest": records.digests(texts),
            "labels": [own.names for own in labels],
            "state": [own.state for own in labels],
            "group": records.cells(kept, columns.group) if columns.group else blanks,
            "time": records.times(kept, columns.time) if columns.time else blanks,
        }
        yield pa.record_batch(cells, SCHEMA)


def _usable(block: Block, labels: list[Labels], split: str, account: Account) -> list[bool]:
    """The account gets the reason for each of the others."""
    unwanted = {State.LEFT_OUT, State.NO_LABEL} if split in ("dev", "test") else {State.LEFT_OUT}
    keep = [True] * len(labels)
    for index, (text, (_, state)) in enumerate(zip(block.texts, labels, strict=True)):
        if (has_no_text := not text or text.isspace()) or state in unwanted:
            reason = _why_no_text(block.rows[index]) if has_no_text else state
            account.dropped[reason].append(block.places[index])
            keep[index] = False
    account.read += len(keep)
    account.kept += sum(keep)
    return keep


def _why_no_text(row: Row) -> str:
    if isinstance(row, Skipped):
        return row.reason
    return "blank row" if records.is_blank(row) else "no text"
