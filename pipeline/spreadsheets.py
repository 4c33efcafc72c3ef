"""Text for CSV and TSV files, which people open in spreadsheets."""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^[\s\pZ\pC]*[=+\-@＝＋－＠]"
_NUMBER = r"^ *[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%? *$"


def inert(cells: pa.Array) -> pa.Array:
    """An apostrophe goes before each cell that would be run. A number such as -5 is not."""
    formula, number = (pc.match_substring_regex(cells, rule) for rule in (_FORMULA, _NUMBER))
    return pc.if_else(pc.and_not(formula, number), pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
