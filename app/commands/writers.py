"""Writing a stream of tables to a file, in the format of its extension."""

import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl
import pyarrow.parquet as pq

from seqcnn.commands.sources import STANDARD_INPUT
from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing
from seqcnn.pipeline.corpus.spreadsheets import write_delimited
from seqcnn.pipeline.workspace.fingerprints import files_in

type Tables = Iterator[pl.DataFrame]
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 2**20, 2**14, 2**15 - 1
_NOT_FOR_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
"""What a workbook writes as `_x000D_`: characters that XML loses, and the start of that code."""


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


def write_tables(tables: Tables, output: Path | None) -> None:
    """There must be a first table. Without `output`, they go to standard output as CSV."""
    write = _WRITERS.get(output.suffix.lower() if output else ".csv")
    if write is None:
        raise InputError(f"{output} has no known extension. Use one of: {', '.join(_WRITERS)}.")
    if output is None:
        write(tables, sys.stdout.buffer)
        return
    with replacing(output) as path, path.open("wb") as file:
        write(tables, file)


def _write_json_lines(tables: Tables, file: IO[bytes]) -> None:
    file.writelines(table.write_ndjson().encode() for table in tables)


def _write_parquet(tables: Tables, file: IO[bytes]) -> None:
    first = next(tables).to_arrow()
    # Without Arrow's own schema, other programs read plain strings and lists.
    with pq.ParquetWriter(file, first.schema, store_schema=False) as writer:
        for table in chain([first], map(pl.DataFrame.to_arrow, tables)):
            writer.write_table(table)


def _write_workbook(tables: Tables, file: IO[bytes]) -> None:
    from openpyxl import Workbook  # Slow to import.
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("predictions")

    def cell(value: Any, row: int, column: str) -> Any:
        if not isinstance(value, str):
            return value
        escaped = _NOT_FOR_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(escaped.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
            raise InputError(
                f'"{column}" of row {row:,} is longer than the {_CELL_CHARACTERS:,} characters '
                "that a cell holds. Write .csv, .jsonl or .parquet."
            )
        text = WriteOnlyCell(sheet, escaped)
        text.data_type = "s"  # Or `=1+1` would be a formula.
        return text

    try:
        first = next(tables)
        rows = (row for table in chain([first], tables) for row in _flat(table).iter_rows())
        for number, row in enumerate(chain([tuple(first.columns)], rows), 1):
            if number > _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
                raise InputError(
                    f"A sheet holds only {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns. "
                    "Write .csv, .jsonl or .parquet."
                )
            sheet.append([cell(v, number, n) for v, n in zip(row, first.columns, strict=True)])
    finally:
        sheet.close()
    workbook.save(file)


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
