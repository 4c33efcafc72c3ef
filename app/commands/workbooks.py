"""Writing tables as an Excel workbook, in which every text stays text."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import polars as pl
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from seqcnn.model.errors import InputError
from seqcnn.model.task import Task

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 2**20, 2**14, 2**15 - 1
_NOT_FOR_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
"""What a workbook writes as `_x000D_`: characters that XML loses, and the start of that code."""
_WIDTHS = {"text": 80, "suggested": 30, "confidence": 12, "label": 30}


def write_workbook(tables: Iterator[pl.DataFrame], file: IO[bytes], task: Task | None) -> None:
    """With a `task`, a person fills in the last column, from a drop-down of the classes."""
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("labels" if task else "predictions")
    try:
        first = next(tables)
        if task:
            _add_drop_down(workbook, sheet, first, task)
        rows = (row for table in chain([first], tables) for row in table.iter_rows())
        for number, row in enumerate(chain([tuple(first.columns)], rows), 1):
            if number > _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
                raise InputError(
                    f"A sheet holds only {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns. "
                    "Write .csv, .jsonl or .parquet."
                )
            cells = [_cell(sheet, v, number, n) for v, n in zip(row, first.columns, strict=True)]
            sheet.append([_to_fill_in(sheet, own) for own in cells] if task else cells)
    finally:
        for own in workbook.worksheets:
            own.close()
    workbook.save(file)


def _cell(sheet: Any, value: Any, row: int, column: str) -> Any:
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


def _to_fill_in(sheet: Any, cell: Any) -> Any:
    """An empty cell takes what is typed as text, or the class `01` would become 1."""
    cell = cell if hasattr(cell, "alignment") else WriteOnlyCell(sheet, cell)
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    cell.number_format = "@" if cell.value is None else "General"
    return cell


def _add_drop_down(workbook: Any, sheet: Any, rows: pl.DataFrame, task: Task) -> None:
    """The classes get a hidden sheet, as a list within the rule is short and has no commas."""
    classes = workbook.create_sheet("classes")
    classes.sheet_state = "hidden"
    for number, name in enumerate(task.classes, 1):
        classes.append([_cell(classes, name, number, "class")])
    column = get_column_letter(rows.width)
    choices = DataValidation(
        "list",
        f"classes!$A$1:$A${len(task.classes)}",
        sqref=f"{column}2:{column}{len(rows) + 1}",
        allow_blank=True,
        showErrorMessage=not task.multilabel,
        errorStyle="warning",
        error="That would be a new class.",
    )
    sheet.data_validations.append(choices)
    sheet.freeze_panes = "A2"
    for number, name in enumerate(rows.columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 12)
