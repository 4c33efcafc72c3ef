"""Writing a stream of tables to a file, in the format of its extension."""

import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl
import pyarrow.parquet as pq

from seqcnn.commands.sources import STANDARD_INPUT
from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing
from seqcnn.model.task import Task
from seqcnn.pipeline.corpus.spreadsheets import write_delimited
from seqcnn.pipeline.workspace.fingerprints import files_in

type Tables = Iterator[pl.DataFrame]


def checked_output(output: Path, *inputs: Path) -> Path:
    """The file that `output` leads to. Under no name may it be an input, or a file in one."""
    if output.exists() and not output.is_file():
        raise InputError(f"The output, {output}, is not a plain file. Give it another name.")
    for source in inputs if output.exists() else ():
        for file in files_in(Path("/dev/stdin") if source == STANDARD_INPUT else source):
            if file.samefile(output):
                raise InputError(
                    f"The output would overwrite the input, {file}. Give it another name."
                )
    return output.resolve()


def check_extension(output: Path | None) -> None:
    if output and output.suffix.lower() not in _WRITERS:
        raise InputError(f"{output} has no known extension. Use one of: {', '.join(_WRITERS)}.")


def write_tables(tables: Tables, output: Path | None, task: Task | None = None) -> None:
    """There must be a first table. Without `output`, they go to standard output as CSV.

    With a `task`, they are a sheet for a person to label.
    """
    check_extension(output)
    write = _WRITERS[suffix := output.suffix.lower() if output else ".csv"]
    if task and suffix == ".xlsx":
        write = partial(_write_workbook, task=task)
    if output is None:
        write(tables, sys.stdout.buffer)
        return
    with replacing(output) as path, path.open("wb") as file:
        file.write(BOM_UTF8 if task and suffix.endswith("sv") else b"")  # For Excel.
        write(tables, file)


def _write_json_lines(tables: Tables, file: IO[bytes]) -> None:
    file.writelines(table.write_ndjson().encode() for table in tables)


def _write_parquet(tables: Tables, file: IO[bytes]) -> None:
    first = next(tables).to_arrow()
    # Without Arrow's own schema, other programs read plain strings and lists.
    with pq.ParquetWriter(file, first.schema, store_schema=False) as writer:
        for table in chain([first], map(pl.DataFrame.to_arrow, tables)):
            writer.write_table(table)


def _write_workbook(tables: Tables, file: IO[bytes], task: Task | None = None) -> None:
    from seqcnn.commands.workbooks import write_workbook  # openpyxl is slow to import.

    write_workbook(map(_flat, tables), file, task)


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """Lists and flags become text."""
    lists, flags = pl.col(pl.List(pl.String)), pl.col(pl.Boolean)
    return table.with_columns(lists.list.join(";"), flags.cast(pl.String))


_WRITERS: dict[str, Callable[[Tables, IO[bytes]], None]] = {
    ".csv": lambda tables, file: write_delimited(map(_flat, tables), file),
    ".tsv": lambda tables, file: write_delimited(map(_flat, tables), file, "\t"),
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
