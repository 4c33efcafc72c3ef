"""Dates and times, as people save them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import polars as pl
from dateutil import parser

from seqcnn.model.errors import InputError

_IN_DIGITS = re.compile(r"\s*(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"\s*(\d+)(\.\d*)?\s*")
_ORDERS = {"dmy": "day", "mdy": "month", "ymd": "year"}
_NO_DATE = datetime(4, 1, 1)
"""What dateutil takes for the parts that a text lacks."""
_CALENDAR = parser.parserinfo()
_COUNTS = {
    5: (datetime(1899, 12, 30), timedelta(days=1)),  # A spreadsheet's.
    **dict.fromkeys([9, 10], (datetime(1970, 1, 1), timedelta(seconds=1))),
    **dict.fromkeys([12, 13], (datetime(1970, 1, 1), timedelta(milliseconds=1))),
}
"""By their number of digits, the numbers that count from a starting point."""


def looks_like_dates(cells: Sequence[str]) -> bool:
    """Plain numbers do not, though `read_times` takes some."""
    typed = [own for own in cells if own.strip()]
    are_dates = (_IN_DIGITS.match(own) or _time(own, "dmy") for own in typed)
    return bool(typed) and not any(map(_NUMBER.fullmatch, typed)) and all(are_dates)


def read_times(cells: pl.Series, order: str, where: Callable[[int], str], fix: str) -> pl.Series:
    """In UTC, with null for an empty cell. `where` names a row, and `fix` the order's setting."""
    typed = [own for own in cells.unique(maintain_order=True) if own.strip()]
    if order == "auto":
        order = _order([own for own in typed if _IN_DIGITS.match(own)], fix)
    times = []
    for text in typed:
        if (time := _time(text, order)) is None:
            raise InputError(
                f'{where(cells.index_of(text) or 0)} has "{text[:40]}", which is not a date. '
                "Write it as 2024-03-31, or leave it empty."
            )
        times.append(time)
    return cells.replace_strict(typed, times, default=None, return_dtype=pl.Datetime)


def _order(dates: list[str], fix: str) -> str:
    """The one order of day, month and year by which all of them are dates."""
    days = list(dict.fromkeys(own[0] for own in map(_IN_DIGITS.match, dates) if own))
    may_start_with_year = all(re.fullmatch(r"\s*\d\d-\d\d-\d\d", own) for own in days)
    orders = list(_ORDERS)[: 2 + may_start_with_year]
    read = {order: tuple(_time(own, order) for own in days) for order in orders}
    fitting = [order for order in orders if all(read[order])]
    if len({read[order] for order in fitting}) > 1:
        example = next(own for own in days if len({_time(own, order) for order in fitting}) > 1)
        firsts = " or the ".join(_ORDERS[order] for order in fitting)
        raise InputError(
            f'The dates, such as "{example}", may start with the {firsts}. '
            f"Set {fix} to {' or '.join(fitting)}."
        )
    return min(orders, key=lambda order: read[order].count(None))


def _time(text: str, order: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if number := _NUMBER.fullmatch(text):
            if len(number[1]) in _COUNTS:
                start, unit = _COUNTS[len(number[1])]
                return start + float(text) * unit
            text = number[1]  # Such as 20240331, or a year.
        if digits := _IN_DIGITS.match(text):
            parts = dict(zip(order, map(int, digits.group(1, 3, 4)), strict=True))
            year = _CALENDAR.convertyear(parts["y"])
            day = datetime(year, parts["m"], parts["d"])
            text = f"{day:%Y-%m-%d}{text[digits.end() :]}"
        time = _parse(text.strip())
        if time.year >= 1000:
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None


def _parse(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)  # A hundred times as fast as dateutil.
    except ValueError:
        return parser.parse(text, default=_NO_DATE, tzinfos=lambda _, offset: offset or 0)
