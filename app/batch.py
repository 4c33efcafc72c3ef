"""`seqcnn predict`: one row out for each row in, a block at a time."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

import pyarrow as pa

from seqcnn.model.classifier import Classifier
from seqcnn.model.errors import InputError
from seqcnn.pipeline import records
from seqcnn.pipeline.console import progress
from seqcnn.pipeline.readers import read_tables
from seqcnn.pipeline.readers.table import Request, Table
from seqcnn.writers import write_tables

_STANDARD_INPUT = Path("-")


@dataclass(frozen=True)
class Columns:
    """The input's columns that go into the output."""

    id: str | None
    keep: list[str]
    keep_all: bool


def predict_file(
    classifier: Classifier, source: Path, output: Path | None, request: Request, columns: Columns
) -> None:
    if output and output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"The output would overwrite the input, {source}. Give it another name.")
    with _as_file(source) as path:
        results = _predict_tables(classifier, read_tables(path, request), request, columns)
        write_tables(progress(results, "Predicting") if output else results, output)


def predictions_table(classifier: Classifier, texts: list[str]) -> pa.Table:
    predictions, empty = classifier.classify(texts)
    names = classifier.name(predictions.given)
    if classifier.multilabel:
        labels = {"labels": pa.array(names, pa.list_(pa.string()))}
    else:
        labels = {"label": pa.array(names, pa.string())}
    by_class = zip(classifier.classes, predictions.probabilities.T, strict=True)
    return pa.table(
        labels
        | {"confidence": predictions.confidence, "empty": empty}
        | {f"p_{name}": values for name, values in by_class}
    )


def _predict_tables(
    classifier: Classifier, tables: Iterator[Table], request: Request, columns: Columns
) -> Iterator[pa.Table]:
    numbers, kept = map(str, count(1)), None
    for table in tables:
        fix = "Name the right one with --text-column, or pass --lines if each line is a text."
        text_columns = [table.require(name, fix) for name in request.text_columns]
        if columns.id:
            id_column: str | None = table.require(columns.id, "Correct --id-column.")
        else:
            id_column = table.find(classifier.encoder.reading.id_column or "id") or table.find("id")
        if kept is None:
            everything = [name for name in table.columns if name.strip() and name != id_column]
            kept = everything if columns.keep_all else columns.keep
        carried = {name: table.require(name, "Correct --keep.") for name in kept}

        filled = replace(table, rows=((place, row) for place, row in table.rows if row))
        for block in records.blocks(filled, text_columns):
            if id_column:
                ids = records.cells(block, id_column)
            elif table.unit == "file":
                ids = list(map(str, block.places))
            else:
                ids = list(islice(numbers, len(block.rows)))
            result = predictions_table(classifier, block.texts).add_column(0, "id", _strings(ids))
            for name, column in carried.items():
                name = f"input_{name}" if name in result.column_names else name
                result = result.append_column(name, _strings(records.cells(block, column)))
            yield result


def _strings(cells: list[str]) -> pa.Array:
    return pa.array(cells, pa.string())


@contextmanager
def _as_file(source: Path) -> Iterator[Path]:
    """A pipe is copied to disk first, because telling a file's format takes more than one pass."""
    if source != _STANDARD_INPUT and not source.is_fifo():
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "standard input")
        with path.open("wb") as copy:
            shutil.copyfileobj(
                sys.stdin.buffer if source == _STANDARD_INPUT else source.open("rb"), copy
            )
        yield path
