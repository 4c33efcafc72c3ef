"""CSV and its kin, through Python's strict parser."""

import csv
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers import grid
from seqcnn.pipeline.corpus.readers.dialects import Dialect, Layout
from seqcnn.pipeline.corpus.readers.streams import read_lines
from seqcnn.pipeline.corpus.readers.table import MAX_CHARACTERS, Remarks, Request, Table

_NO_SEPARATOR = "\x1e"
_ROWS_COMPARED = 1000

csv.field_size_limit(MAX_CHARACTERS + 1)


class _MalformedRow(InputError):
    def __init__(self, message: str, first: int, last: int, *, spans_lines: bool = False) -> None:
        super().__init__(message)
        self.first, self.last, self.spans_lines = first, last, spans_lines


def read_delimited(
    path: Path, encoding: str, head: list[str], layout: Layout, request: Request
) -> Table:
    dialect = layout.dialect
    parser = dialect.parser(head[layout.header :])
    columns, above = next(parser, []), layout.header + parser.line_num
    below, has_header = list(filter(None, parser)), request.header
    if has_header is None:
        has_header = bool(layout.found) or grid.is_header(columns, below)
    remarks: Remarks = defaultdict(list)
    if has_header is False:
        marks = {dialect.separator, dialect.quote}
        above = len(list(takewhile(marks.isdisjoint, head[: layout.header])))
        if titles := [n for n, line in enumerate(head[:above], 1) if line.strip()]:
            remarks["lines above the table were not read"] += titles
        columns = grid.numbered([columns, *below])
    if len(columns) < 2:
        dialect = dialect._replace(separator=_NO_SEPARATOR)

    named = Table(str(path), columns, iter(()))
    texts = [str(own) for name in request.text_columns if (own := named.find(name))]
    width = max((n for n, name in enumerate(columns, 1) if name.strip()), default=1)
    room = len(columns) if not texts or columns[width - 1] in texts else width
    file = _File(path, encoding, above, len(columns), width, room, remarks)
    rows = grid.keyed(columns, file.rows(dialect, request.quoting), has_header is not False)
    return Table(str(path), columns, rows, has_header=has_header, remarks=remarks)


@dataclass(frozen=True)
class _File:
    path: Path
    encoding: str
    above: int
    """The number of lines before the first row."""
    columns: int
    width: int
    """The number of columns up to the last that has a name."""
    room: int
    """The number of cells that a row may fill. A text may spill over into nameless columns."""
    remarks: Remarks = field(repr=False)

    def rows(self, dialect: Dialect, quoting: str) -> Iterator[tuple[int, list[str]]]:
        if quoting == "none":
            dialect = dialect._replace(quote=None)
        elif quoting == "auto" and self._is_table_as_typed(dialect):
            dialect = self._quoted_or_typed(dialect)
        try:
            yield from self._whole_rows(dialect, self.above)
        except _MalformedRow as error:
            # A file may show how it quotes only after many rows.
            if quoting not in ("auto", "single") or not (rival := self._rival(dialect, error)):
                raise
            yield from self._whole_rows(rival, error.first - 1)

    def _whole_rows(self, dialect: Dialect, above: int) -> Iterator[tuple[int, list[str]]]:
        last = self.width - 1
        for line, _, cells in self._parse(dialect, above):
            if len(cells) > self.width and any(cells[self.width :]):
                spilled = dialect.separator.join(cells[last:]).rstrip(dialect.separator + " ")
                cells[last:] = [spilled]
                self.remarks["texts ran over into nameless columns, and were joined"].append(line)
            yield line, cells

    def _lines(self, above: int) -> Iterator[str]:
        return islice(read_lines(self.path, self.encoding), above, None)

    def _parse(self, dialect: Dialect, above: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's first line, last line and cells."""
        parser, first, room = dialect.parser(self._lines(above), strict=True), above + 1, self.room
        try:
            for cells in parser:
                last = above + parser.line_num
                if len(cells) > room and "".join(cells[room:]).strip():
                    raise _MalformedRow(
                        f"{self.path}, line {first}, has {len(cells)} cells, but the table has "
                        f"{self.width}. Put quotes around a text that holds {dialect.separator!r}.",
                        first,
                        last,
                    )
                yield first, last, cells
                first = last + 1
        except csv.Error as error:
            if "field limit" in str(error):
                problem = f"a cell of over {MAX_CHARACTERS:,} characters, or an unclosed quote"
            else:
                problem = "a quote that does not close at the end of its cell"
            raise _MalformedRow(
                f"{self.path}, line {first}, has {problem}. Close it, and double the quotes inside "
                "a quoted cell. If quotes are plain text in this file, set corpus.quoting to none.",
                first,
                last := above + parser.line_num,
                spans_lines="expected after" not in str(error) or last > first,
            ) from error

    def _rival(self, dialect: Dialect, error: _MalformedRow) -> Dialect | None:
        """Another way of quoting, which the malformed row shows and by which the file is whole."""
        for rival in dialect.rivals(self._text(error.first, error.last)):
            try:
                deque(self._parse(rival, self.above), 0)
            except _MalformedRow:
                continue
            return rival
        return None

    def _text(self, first: int, last: int) -> str:
        return "".join(islice(self._lines(first - 1), min(last - first + 1, _ROWS_COMPARED)))

    def _is_table_as_typed(self, dialect: Dialect) -> bool:
        """Whether each line is a whole row, though some cells start with a quote."""
        opens_a_quote, separator, opening = False, dialect.separator, f'{dialect.separator}"'
        for line in self._lines(self.above):
            if line.count(separator) != self.columns - 1 and line.strip():
                return False
            opens_a_quote = opens_a_quote or line.startswith('"') or opening in line
        return opens_a_quote and dialect.quote == '"'

    def _quoted_or_typed(self, dialect: Dialect) -> Dialect:
        """TSV has no standard of quoting. In CSV, a quote left open is damage."""
        is_tsv, rows = dialect.separator == "\t", self._parse(dialect, self.above)
        try:
            merged = [(first, last) for first, last, _ in rows if last > first]
        except _MalformedRow as error:
            typed = dialect if error.spans_lines and not is_tsv else dialect._replace(quote=None)
            rival = self._rival(dialect, error)
            return rival if rival and rival.backslash else typed
        for first, last in merged[: 20 * (self.columns > 1)]:
            if is_tsv or self._swallows_a_row(dialect, first, last):
                raise InputError(
                    f"{self.path}: a quote opens in line {first} and closes in line {last}, but "
                    "each line is also a whole row. Set corpus.quoting to none if they are "
                    "separate rows, or to standard if they are one."
                )
        return dialect

    def _swallows_a_row(self, dialect: Dialect, first: int, last: int) -> bool:
        """Whether the quotes enclose what looks like a cell of its own, such as a known label."""

        def shapes(cells: list[str]) -> list[tuple[int, str]]:
            return [(n, re.sub(r"\d+", "0", cell)) for n, cell in enumerate(cells)]

        rows = islice(self._parse(dialect, self.above), _ROWS_COMPARED)
        known = {shape for _, _, cells in rows for shape in shapes(cells) if shape[1]}
        typed = dialect._replace(quote=None)
        [opening], [closing] = (list(typed.parser([self._text(n, n)])) for n in (first, last))
        at = next(n for n, cell in enumerate(opening) if cell.startswith('"'))
        return not known.isdisjoint(shapes(closing)[:at] + shapes(opening)[at + 1 :])
