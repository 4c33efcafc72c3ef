"""What sheets and delimited files share: rows of cells, under a header that has to be found."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from seqcnn.pipeline.corpus.readers.columns import folded, same_name
from seqcnn.pipeline.corpus.readers.table import Rows, Skipped

type Cells = Sequence[str]

ROWS_SEARCHED = 100
_NUMBER = re.compile(r"\s*-?[\d.]*\d\s*")
_WORDS_OF_A_NAME, _RARE_VALUES = 3, 0.02


def find_header(rows: Sequence[Cells], names: Sequence[str]) -> tuple[int, int]:
    """How many of `names` the likeliest header holds, and its index.

    That is the row with most of them. Of several such, it is the first that is as wide as the
    table, which a title is not.
    """
    found = [sum(any(same_name(cell, name) for cell in row) for name in names) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)
    wide = [bool(usual) and count >= max(min(usual[0][0], 2), usual[0][0] - 1) for count in filled]
    index = max(range(len(rows)), key=lambda row: (found[row], wide[row]), default=0)
    return (found[index] if rows else 0), index


def is_header(first: Cells, below: Sequence[Cells]) -> bool | None:
    """Whether a row that holds no name which we know names the columns, or None if that is unclear.

    A document shares a value, such as its label, with a row below, or has a number above numbers.
    """
    if list(first) in ([str(n) for n in range(start, start + len(first))] for start in (0, 1)):
        return True  # As pandas names the columns that have no name.
    others = [row for row in below if row != first]
    if len(below) - len(others) > 1:  # One copy may be the header of a second file.
        return False
    columns = [
        Counter(filter(None, map(folded, own))) for own in zip_longest(*others, fillvalue="")
    ]
    for cell, values in zip(map(folded, first), columns, strict=False):
        if cell in values or (values and all(map(_NUMBER.fullmatch, (cell, *values)))):
            return False
    if all(len(cell.split()) <= _WORDS_OF_A_NAME and len(cell) < 40 for cell in first):
        return True
    # A document would have had one of the few values that a column of classes has.
    rare = (list(own.values()).count(1) / own.total() for own in columns if own)
    return min(rare, default=1) <= _RARE_VALUES or None


def numbered(rows: Sequence[Cells]) -> list[str]:
    """The columns of a table that has no header."""
    [(width, _)] = Counter(map(len, filter(None, rows))).most_common(1) or [(1, 0)]
    return [str(number) for number in range(1, width + 1)]


def keyed(columns: Cells, rows: Iterable[tuple[int, Cells]], has_header: bool) -> Rows:
    """Where files were joined, the header comes again, and perhaps in another order."""
    spellings = {folded(name): name for name in columns} if has_header and columns[1:] else {}
    longest = max(map(len, spellings), default=-9) + 8
    for place, cells in rows:
        if cells and len(cells[-1]) <= longest and cells[-1].strip().casefold() in spellings:
            names = list(map(folded, cells))
            if {*names, ""} == {*spellings, ""}:
                columns = [spellings.get(name, "") for name in names]
                yield place, Skipped("repeated header")
                continue
        # With one column, `""` is how an empty text differs from a blank line.
        is_filled = (cells and cells[-1].strip()) or any(map(str.strip, cells)) or len(columns) == 1
        yield place, dict(zip(columns, cells, strict=False)) if is_filled else {}
