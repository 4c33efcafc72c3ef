"""Writing a stream of tables to a file, in the format of its extension."""

import csv
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing

type Tables = Iterator[pa.Table]
_SHEET_ROWS = 2**20


def write_tables(tables: Tables, output: Path | None) -> None:
    """There must be a first table. Without `output`, they go to standard output as CSV."""
    write = _WRITERS.get(output.suffix.lower() if output else ".csv")
    if write is None:
        raise InputError(f"{output} has no known extension. Use one of: {', '.join(_WRITERS)}.")
    first = next(tables)
    tables = chain([first], tables)
    if output is None:
        write(first.schema, tables, sys.stdout.buffer)
        return
    with replacing(output) as path, path.open("wb") as file:
        write(first.schema, tables, file)


def _write_delimited(schema: pa.Schema, tables: Tables, file: IO[bytes], separator: str) -> None:
    text = TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(schema.names)
    writer.writerows(_flat_rows(tables))
    text.detach()


def _write_json_lines(_: pa.Schema, tables: Tables, file: IO[bytes]) -> None:
    for table in tables:
        file.writelines(f"{json.dumps(row)}\n".encode() for row in table.to_pylist())


def _write_parquet(schema: pa.Schema, tables: Tables, file: IO[bytes]) -> None:
    with pq.ParquetWriter(file, schema) as writer:
        for table in tables:
            writer.write_table(table)


def _write_workbook(schema: pa.Schema, tables: Tables, file: IO[bytes]) -> None:
    from openpyxl import Workbook  # Slow to import.
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("predictions")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # Or `=1+1` would be a formula.
        return text

    for number, row in enumerate(chain([schema.names], _flat_rows(tables)), 1):
        if number > _SHEET_ROWS:
            raise InputError(f"A sheet holds only {_SHEET_ROWS:,} rows. Write .csv or .parquet.")
        sheet.append(list(map(cell, row)))
    workbook.save(file)


def _flat_rows(tables: Tables) -> Iterator[tuple[Any, ...]]:
    for table in tables:
        yield from zip(*(_flat(column).to_pylist() for column in table.columns), strict=True)


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_list(column.type):
        return pc.binary_join(column, ";")
    return column.cast(pa.string()) if pa.types.is_boolean(column.type) else column


_WRITERS: dict[str, Callable[[pa.Schema, Tables, IO[bytes]], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
