"""Checking a user's file row by row, into Parquet."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.model.errors import InputError
from seqcnn.model.log import progress
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus import records
from seqcnn.pipeline.corpus.account import Account
from seqcnn.pipeline.corpus.labels import MAX_CLASSES, LabelRules
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.table import Request, Row, Table, listing

DOCUMENTS = "documents.parquet"
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "place": pa.string(),
        "text": pa.string(),
        "digest": pa.uint64(),
        "labels": pa.list_(pa.string()),
        "group": pa.string(),
    }
)


def ingest(source: Path, split: str, corpus: Corpus, target: Path) -> dict[str, Any]:
    """Writes the usable rows of `source` to `target`, and returns the account of all its rows."""
    request, account, labels = request_for(corpus, split), Account(str(source)), Counter[str]()
    batches = (
        batch
        for table in read_tables(source, request)
        for batch in _check_rows(_placed_in(source, table), split, corpus, account)
    )
    with pq.ParquetWriter(target, SCHEMA, use_dictionary=False, write_statistics=False) as file:
        for batch in progress(batches, f"Reading {split}"):
            file.write_batch(batch)
            if split == "train":
                labels.update(batch["labels"].flatten().to_pylist())
                _refuse_unique_labels(labels, account, corpus.label_column)
    if not account.kept:
        reasons = listing(f"{len(places):,} with {why}" for why, places in account.dropped.items())
        raise InputError(
            f"{source} has no usable rows (dropped: {reasons}). "
            "Check the file, and its columns under corpus in params.yaml."
        )
    return account.as_json(target)


def write_documents(texts: list[str], labels: list[list[str]], target: Path) -> None:
    """As `ingest` does, for texts that come from no file."""
    blanks = [""] * len(texts)
    rows = pa.table([blanks, blanks, texts, records.digests(texts), labels, blanks], schema=SCHEMA)
    pq.write_table(rows, target, row_group_size=4096)


def request_for(corpus: Corpus, split: str) -> Request:
    return Request(
        text_columns=corpus.text_columns,
        label_column=None if split == "unlabeled" else corpus.label_column,
        split=split,
        encoding=corpus.encoding,
        quoting=corpus.quoting,
        sheet=corpus.sheet,
    )


def _placed_in(source: Path, table: Table) -> Table:
    """One of a folder's tables names its file in each place."""
    if table.name == str(source):
        return table
    name = Path(table.name).relative_to(source)
    return replace(table, rows=((f"{name}:{place}", row) for place, row in table.rows))


@dataclass(frozen=True)
class _Columns:
    """In the table's own spelling."""

    texts: list[str]
    label: str | None
    id: str | None
    group: str | None

    @classmethod
    def of(cls, table: Table, split: str, corpus: Corpus) -> Self:
        """Only train must have the id and group columns."""

        def required(name: str, param: str) -> str:
            return table.require(name, f"Set corpus.{param} in params.yaml.")

        def extra(name: str | None, param: str) -> str | None:
            return name and (required(name, param) if split == "train" else table.find(name))

        return cls(
            [required(name, "text_column") for name in corpus.text_columns],
            None if split == "unlabeled" else required(corpus.label_column, "label_column"),
            extra(corpus.id_column, "id_column") or table.find("id"),
            extra(corpus.group_column, "group_column"),
        )


def _check_rows(
    table: Table, split: str, corpus: Corpus, account: Account
) -> Iterator[pa.RecordBatch]:
    columns = _Columns.of(table, split, corpus)
    rules, header = LabelRules(corpus.labels, corpus.label_separator), "\n\n".join(columns.texts)

    def labels_or_reason(row: Row, text: str) -> list[str] | str:
        if not text or text.isspace():
            return "blank row" if records.is_blank(row) else "no text"
        if text == header and row.get(columns.label or "") == columns.label:
            return "repeated header"
        return rules(row.get(columns.label)) if columns.label else []

    account.unit = table.unit
    for block in records.blocks(table, columns.texts):
        verdicts = list(map(labels_or_reason, block.rows, block.texts, strict=True))
        for place, verdict in zip(block.places, verdicts, strict=True):
            if isinstance(verdict, str):
                account.dropped[verdict].append(place)
        kept = block.only([isinstance(verdict, list) for verdict in verdicts])
        labels = [verdict for verdict in verdicts if isinstance(verdict, list)]
        texts, places = list(map(records.mend, kept.texts)), list(map(str, kept.places))
        account.read += len(verdicts)
        account.kept += len(texts)
        account.mended += sum(map(str.__ne__, texts, kept.texts, strict=True))
        ids = records.cells(kept, columns.id) if columns.id else places
        groups = records.cells(kept, columns.group) if columns.group else [""] * len(texts)
        yield pa.record_batch([ids, places, texts, records.digests(texts), labels, groups], SCHEMA)


def _refuse_unique_labels(labels: Counter[str], account: Account, column: str) -> None:
    classes, uses = len(labels), labels.total()
    if classes > MAX_CLASSES or (uses >= 20 and classes > 0.8 * uses):
        raise InputError(
            f'{account.source} has {classes:,} different values of "{column}" in {account.kept:,} '
            f"rows (such as {listing(labels, 3)}), so it looks like an id or free text. "
            f"Set corpus.label_column to a column of classes, at most {MAX_CLASSES:,} of them."
        )
