"""A workbook's number or date as its sheet shows it."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from openpyxl.utils.escape import unescape

from seqcnn.pipeline.corpus.readers.table import ShownDate, as_text

_BY_LOCALE = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
"""The two formats that each computer shows in its own way."""
_LITERAL = r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[[^\]]*\]|[_*].'
_DATE_PARTS = re.compile(rf"{_LITERAL}|(?P<part>y+|m+|d+|h+|s+|am/pm)", re.IGNORECASE)
_NUMBER_PARTS = re.compile(rf"{_LITERAL}|(?P<part>[#,]*0[0,]*(?P<decimals>\.0+)?)")
_DATE_CODES = {
    **{"yy": "%y", "yyyy": "%Y", "mm": "%m", "mmm": "%b", "mmmm": "%B", "dd": "%d", "ddd": "%a"},
    **{"dddd": "%A", "hh": "%H", "ss": "%S", "am/pm": "%p"},
}


def shown(value: Any, number_format: str) -> str:
    """A format that is not understood gives the plain value."""
    pattern = _BY_LOCALE.get(number_format, number_format).partition(";")[0]
    if isinstance(value, date | time) and any(own["part"] for own in _DATE_PARTS.finditer(pattern)):
        text = ShownDate(_date(value, pattern))
        text.iso = value.isoformat()
        return text
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and pattern != "General" and abs(value) < 1e30:
        parts = [own for own in _NUMBER_PARTS.finditer(pattern) if own["part"]]
        if len(parts) == 1 and not re.search("[#?/]", _NUMBER_PARTS.sub("", pattern)):
            return _number(value, pattern)
    return unescape(as_text(value))


def _date(value: date | time | datetime, pattern: str) -> str:
    def fill(found: re.Match[str]) -> str:
        if not (part := (found["part"] or "").lower()):
            return _literal(found)
        code = _DATE_CODES.get(part) or _DATE_CODES.get(part[0] * 2, "")
        if code == "%m" and ":" in pattern[found.start() - 1 : found.end() + 1]:
            code = "%M"
        if code == "%H" and "am/pm" in pattern.lower():
            code = "%I"
        return value.strftime(code).removeprefix("0" * (len(part) == 1))

    return _DATE_PARTS.sub(fill, pattern).strip()


def _number(value: float, pattern: str) -> str:
    def fill(found: re.Match[str]) -> str:
        if not (part := found["part"]):
            return _literal(found)
        decimals = found["decimals"] or ""
        size = abs(Decimal(repr(value))) * (100 if "%" in _NUMBER_PARTS.sub("", pattern) else 1)
        size = size.quantize(Decimal(f"0{decimals}"), context=Context(99, ROUND_HALF_UP))
        return f"{size:0{part.count('0') + bool(decimals)}{',' * (',' in part)}f}"

    return "-" * (value < 0) + _NUMBER_PARTS.sub(fill, pattern).strip()


def _literal(found: re.Match[str]) -> str:
    return found["quoted"] or found["escaped"] or ""
