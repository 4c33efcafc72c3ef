"""Finding the header among the first rows of a sheet or a text file."""

from collections import Counter
from collections.abc import Sequence

from seqcnn.pipeline.corpus.readers.table import same_name

ROWS_SEARCHED = 100


def find_header(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> tuple[int, int]:
    """How many of `columns` the likeliest header holds, and its index.

    That is the row with most of them. Of several such, it is the first that is as wide as the
    table, which a title is not.
    """
    found = [sum(any(same_name(cell, name) for cell in row) for name in columns) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)
    wide = [bool(usual) and count >= max(min(usual[0][0], 2), usual[0][0] - 1) for count in filled]
    index = max(range(len(rows)), key=lambda row: (found[row], wide[row]), default=0)
    return (found[index] if rows else 0), index
