"""CSV and its kin, through Python's strict parser."""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers.header import ROWS_SEARCHED, find_header
from seqcnn.pipeline.corpus.readers.streams import read_lines
from seqcnn.pipeline.corpus.readers.table import MAX_CHARACTERS, Place, Request, Row, Table

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1e"


class _MalformedRow(InputError):
    def __init__(self, message: str, *, spans_lines: bool = False) -> None:
        super().__init__(message)
        self.spans_lines = spans_lines


def read_delimited(path: Path, encoding: str, request: Request) -> Table:
    csv.field_size_limit(MAX_CHARACTERS + 1)
    head = list(islice(read_lines(path, encoding), ROWS_SEARCHED))
    attempts = (_try_separator(head, separator, request) for separator in _SEPARATORS)
    _, separator, header = max(attempts, key=lambda attempt: attempt[0])
    parser = csv.reader(head[header:], delimiter=separator)
    columns = next(parser, [])
    separator = separator if len(columns) > 1 else _NO_SEPARATOR
    file = _File(path, encoding, separator, header + parser.line_num, columns)
    return Table(str(path), columns, file.rows(request.quoting))


def _try_separator(
    head: list[str], separator: str, request: Request
) -> tuple[tuple[int, bool, int, int], str, int]:
    """How well a separator explains the file, and where it puts the header."""
    # From each line afresh, so that a stray quote in a title hides nothing.
    rows = [next(csv.reader(head[n : n + 3], delimiter=separator), []) for n in range(len(head))]
    found, header = find_header(rows, request.columns)
    width = len(rows[header])
    alike = Counter(map(len, rows[header:]))[width]
    return (found, width > 1, alike, width), separator, header


@dataclass(frozen=True)
class _File:
    path: Path
    encoding: str
    separator: str
    header_lines: int
    columns: list[str]

    def rows(self, quoting: str) -> Iterator[tuple[Place, Row]]:
        quoted = self._quotes_enclose_cells() if quoting == "auto" else quoting == "standard"
        for line, _, cells in self._parse(quoted):
            # With one column, `""` is how an empty text differs from a blank line.
            filled = any(map(str.strip, cells)) or len(self.columns) == 1
            yield line, dict(zip(self.columns, cells, strict=False)) if filled else {}

    def _lines(self) -> Iterator[str]:
        return islice(read_lines(self.path, self.encoding), self.header_lines, None)

    def _parse(self, quoted: bool) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's first line, last line and cells."""
        quote = '"' if quoted else None
        parser = csv.reader(self._lines(), delimiter=self.separator, quotechar=quote, strict=True)
        width, first = len(self.columns), self.header_lines + 1
        while width > 1 and not self.columns[width - 1].strip():
            width -= 1
        try:
            for cells in parser:
                if len(cells) > width and "".join(cells[width:]).strip():
                    raise _MalformedRow(
                        f"{self.path}, line {first}, has {len(cells)} cells, but the header has "
                        f"{width}. Put quotes around a text that holds {self.separator!r}."
                    )
                last = self.header_lines + parser.line_num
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
                spans_lines="expected after" not in str(error)
                or self.header_lines + parser.line_num > first,
            ) from error

    def _quotes_enclose_cells(self) -> bool:
        """They do, unless the file is a table only when they are taken as typed."""
        opens_a_quote, opening = False, self.separator + '"'
        for line in self._lines():
            if line.count(self.separator) != len(self.columns) - 1 and line.strip():
                return True
            opens_a_quote = opens_a_quote or line.startswith('"') or opening in line
        if not opens_a_quote:
            return True
        try:
            merged = [(first, last) for first, last, _ in self._parse(True) if last > first]
        except _MalformedRow as error:
            # TSV has no standard of quoting. In CSV, a quote left open is damage.
            return error.spans_lines and self.separator != "\t"
        if merged and len(self.columns) > 1:
            raise InputError(
                f"{self.path}: a quote opens in line {merged[0][0]} and closes in line "
                f"{merged[0][1]}, but each line is also a whole row. Set corpus.quoting to none "
                "if they are separate rows, or to standard if they are one."
            )
        return True
