"""Checking a user's file row by row, into Parquet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.model.errors import InputError
from seqcnn.pipeline import records
from seqcnn.pipeline.account import Account
from seqcnn.pipeline.console import progress
from seqcnn.pipeline.labels import MAX_CLASSES, LabelRules, fold
from seqcnn.pipeline.params import Corpus
from seqcnn.pipeline.readers import read_tables
from seqcnn.pipeline.readers.table import Request, Table, listing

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


def ingest(source: Path, split: str, corpus: Corpus, target: Path) -> Account:
    """Write the usable rows of `source` to `target`."""
    request = request_for(corpus, split)
    account = Account(str(source))
    batches = (
        batch
        for table in read_tables(source, request)
        for batch in _check_rows(_placed_in(source, table), split, corpus, account)
    )
    with pq.ParquetWriter(target, SCHEMA, use_dictionary=False, write_statistics=False) as file:
        for batch in progress(batches, f"Reading {split}"):
            file.write_batch(batch)
            if split == "train":
                _refuse_unique_labels(account, corpus.label_column)
    if not account.kept:
        reasons = listing(f"{len(places):,} with {why}" for why, places in account.dropped.items())
        raise InputError(
            f"{source} has no usable rows (dropped: {reasons}). "
            "Check the file, and its columns under corpus in params.yaml."
        )
    if request.label_column:
        account.conflicts = _conflicts(target)
    return account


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


def _check_rows(
    table: Table, split: str, corpus: Corpus, account: Account
) -> Iterator[pa.RecordBatch]:
    def column(name: str | None, param: str, needed: bool) -> str | None:
        if name and needed:
            return table.require(name, f"Set corpus.{param} in params.yaml.")
        return table.find(name) if name else None

    fix = "Set corpus.text_column in params.yaml."
    text_columns = [table.require(name, fix) for name in corpus.text_columns]
    label_column = (
        None if split == "unlabeled" else column(corpus.label_column, "label_column", True)
    )
    id_column = column(corpus.id_column, "id_column", split == "train") or table.find("id")
    group_column = column(corpus.group_column, "group_column", split == "train")
    rules = LabelRules(corpus.labels, corpus.label_separator)
    header = "\n\n".join(text_columns)
    account.unit = table.unit

    for block in records.blocks(table, text_columns):
        keep, labels = [], []
        for place, row, text in zip(*block, strict=True):
            if not text or text.isspace():
                verdict: list[str] | str = "blank row" if records.is_blank(row) else "no text"
            elif text == header and row.get(label_column or "") == label_column:
                verdict = "repeated header"
            else:
                verdict = rules(row.get(label_column)) if label_column else []
            if isinstance(verdict, str):
                account.dropped[verdict].append(place)
            else:
                labels.append(verdict)
            keep.append(not isinstance(verdict, str))
        kept = block.only(keep)
        texts = list(map(records.mend, kept.texts))
        account.read += len(keep)
        account.kept += len(texts)
        account.mended += sum(map(str.__ne__, texts, kept.texts))
        account.spellings.update(chain.from_iterable(labels))
        groups = records.cells(kept, group_column) if group_column else [""] * len(texts)
        places = list(map(str, kept.places))
        ids = records.cells(kept, id_column) if id_column else places
        yield pa.record_batch([ids, places, texts, records.digests(texts), labels, groups], SCHEMA)


def _refuse_unique_labels(account: Account, column: str) -> None:
    classes, uses = len(account.spellings), account.spellings.total()
    if classes > MAX_CLASSES or (uses >= 20 and classes > 0.8 * uses):
        raise InputError(
            f'{account.source} has {classes:,} different values of "{column}" in {account.kept:,} '
            f"rows (such as {listing(account.spellings, 3)}), so it looks like an id or free text. "
            f"Set corpus.label_column to a column of classes, at most {MAX_CLASSES:,} of them."
        )


def _conflicts(documents: Path) -> list[list[str]]:
    digests = pq.read_table(documents, columns=["digest"])["digest"].to_numpy()
    ordered = np.sort(digests)
    repeated = np.isin(digests, ordered[1:][ordered[1:] == ordered[:-1]])
    first: dict[int, tuple[str, frozenset[str]]] = {}
    conflicts: dict[int, list[str]] = {}
    start = 0
    for batch in pq.ParquetFile(documents).iter_batches(columns=["digest", "place", "labels"]):
        copies = batch.filter(repeated[start : start + len(batch)])
        start += len(batch)
        for digest, place, names in zip(*copies.to_pydict().values(), strict=True):
            labels = _label_set(tuple(names))
            first_place, first_labels = first.setdefault(digest, (place, labels))
            if labels != first_labels:
                conflicts.setdefault(digest, [first_place]).append(place)
    return list(conflicts.values())


@lru_cache(maxsize=2**16)
def _label_set(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(fold, names))
