"""Rows for CSV and TSV files, which people open in spreadsheets."""

import re
from collections.abc import Iterable
from typing import IO, Any

import polars as pl

_FORMULA = r"^[\s\pZ\pC]*[=+\-@＝＋－＠]"
_ESCAPED = re.compile(r"'\s*[=+\-@＝＋－＠]")
_NUMBER = r"^ *[+-]?([0-9][0-9,]*\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?%? *$"


def without_escape(cell: str) -> str:
    """A cell that `write_delimited` wrote, as it was before."""
    return cell[1:] if _ESCAPED.match(cell) else cell


def write_delimited(frames: Iterable[pl.DataFrame], file: IO[bytes], separator: str = ",") -> None:
    """An apostrophe goes before each cell that would be run. A number such as -5 is not."""
    cell = pl.col(pl.String)
    is_formula = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    inert = pl.when(is_formula).then("'" + cell).when(cell != "").then(cell).name.keep()
    for number, frame in enumerate(frames):
        header = [] if number else [pl.DataFrame([frame.columns], orient="row")]
        for rows in (*header, frame):
            options: Any = {"separator": separator, "line_terminator": "\r\n"}
            file.write(rows.with_columns(inert).write_csv(include_header=False, **options).encode())
