"""Writing a stream of tables to a file, in the format of its extension."""

import csv
import json
import re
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
from seqcnn.pipeline.fingerprints import files_in
from seqcnn.pipeline.spreadsheets import inert
from seqcnn.sources import STANDARD_INPUT

type Tables = Iterator[pa.Table]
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
    writer.writerow(inert(pa.array(schema.names)).to_pylist())
    writer.writerows(_flat_rows(tables, inert))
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
        for number, row in enumerate(chain([schema.names], _flat_rows(tables)), 1):
            if number > _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
                raise InputError(
                    f"A sheet holds only {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns. "
                    "Write .csv, .jsonl or .parquet."
                )
            sheet.append([cell(v, number, n) for v, n in zip(row, schema.names, strict=True)])
    finally:
        sheet.close()
    workbook.save(file)


def _flat_rows(
    tables: Tables, guard: Callable[[pa.Array], pa.Array] = lambda texts: texts
) -> Iterator[tuple[Any, ...]]:
    """Lists and flags become text, and all text goes through `guard`."""
    for table in tables:
        columns = (guard(c) if c.type == pa.string() else c for c in map(_flat, table.columns))
        yield from zip(*(column.to_pylist() for column in columns), strict=True)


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
