"""How a delimited file separates and quotes its cells, as its first lines show it."""

import csv
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seqcnn.pipeline.corpus.readers.grid import find_header
from seqcnn.pipeline.corpus.readers.table import Request

_SEPARATORS = ",\t;|"
_QUOTES = {"standard": '"', "backslash": '"', "single": "'", "none": '"'}
_BACKSLASH = re.compile(r"\\(.?)", re.DOTALL)


class Dialect(NamedTuple):
    separator: str
    quote: str | None = '"'
    backslash: bool = False
    """Whether one stands before a quote inside a cell. By the standard, the quote is doubled."""

    def parser(self, lines: Iterable[str], strict: bool = False) -> Reader:
        return csv.reader(
            map(self._protect_backslashes, lines) if self.backslash else lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar="\\" if self.backslash else None,
            strict=strict,
        )

    def opens_a_quote(self, line: str) -> bool:
        return f"{self.separator}{self.quote}" in self.separator + line

    def rivals(self, text: str) -> Iterator[Dialect]:
        """The other ways of quoting of which `text` shows a sign."""
        for quote in "\"'":
            other = Dialect(self.separator, quote)
            if quote != self.quote and other.opens_a_quote(text):
                yield other
            if f"\\{quote}" in text:
                yield other._replace(backslash=True)

    def _protect_backslashes(self, line: str) -> str:
        r"""The parser would drop one that escapes nothing, as in `C:\temp`."""
        escaped = ("\\", self.quote, self.separator, "\n", "\r")
        return _BACKSLASH.sub(lambda own: own[0] if own[1] in escaped else f"\\{own[0]}", line)


class Layout(NamedTuple):
    dialect: Dialect
    found: int
    """How many of the names that were asked for stand in the header."""
    header: int
    """The index of the line that is the header, if the file has one."""


def find_layout(head: list[str], request: Request) -> Layout:
    def attempt(separator: str) -> tuple[tuple[int, bool, int, int], Layout]:
        quote = _QUOTES.get(request.quoting) or _usual_quote(head, separator)
        dialect = Dialect(separator, quote, request.quoting == "backslash")
        # From each line afresh, so that a stray quote in a title hides nothing.
        rows = [next(dialect.parser(head[n : n + 3]), []) for n in range(len(head))]
        found, header = find_header(rows, request.names)
        width = len(rows[header])
        alike = Counter(map(len, rows[header:]))[width]
        return (found, width > 1, alike, width), Layout(dialect, found, header)

    return max(map(attempt, _SEPARATORS), key=lambda scored: scored[0])[1]


def _usual_quote(head: list[str], separator: str) -> str:
    """An apostrophe only if it encloses more cells than `"` does, and seldom starts another."""
    edge = rf"[^\r\n{re.escape(separator)}]"
    cell = rf"""(?<!{edge})(?:(["'])(?:\\\1(?={edge})|\1\1|(?!\1).)*+\1(?!{edge})|')"""
    enclosed = Counter(re.findall(cell, "".join(head), re.DOTALL))
    return "'" if enclosed["'"] > enclosed['"'] + 4 * enclosed[""] else '"'
