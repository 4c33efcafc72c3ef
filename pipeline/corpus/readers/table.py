"""What every format is read into, and what a reader is asked to look for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from seqcnn.model.errors import InputError

MAX_CHARACTERS = 10_000_000
"""The longest document that is read."""

type Place = int | str
"""Where a row stands in its file: the number that an editor shows, or a path within a folder."""
type Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The columns that mark a header row, and the user's word on what a file cannot say itself."""

    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    split: str = "test"
    """Which part to take from IMDB's archive."""
    encoding: str | None = None
    quoting: str = "auto"
    sheet: str | None = None
    lines: bool = False
    """Take each line of a text file as a document."""

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.text_columns, self.label_column) if self.label_column else self.text_columns


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Iterator[tuple[Place, Row]]
    """A wholly blank row is an empty mapping."""
    unit: str = "line"

    def where(self, place: Place) -> str:
        return f"{self.name}, {self.unit} {place}"

    def find(self, column: str) -> str | None:
        """The table's own spelling of a column, whatever its case and the spaces around it."""
        matches = [name for name in self.columns if same_name(name, column)]
        exact = [name for name in matches if name == column]
        if len(exact or matches) > 1:
            raise InputError(
                f'{self.name} has several columns named "{column}". Rename all but one.'
            )
        return next(iter(exact or matches), None)

    def require(self, column: str, fix: str) -> str:
        if (name := self.find(column)) is None:
            raise InputError(
                f'{self.name} has no column "{column}" (it has: {listing(self.columns)}). {fix}'
            )
        return name


def same_name(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def listing(names: Iterable[str], most: int = 20) -> str:
    shown = [name if len(name) <= 40 else name[:37] + "..." for name in names if name.strip()]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest or "none"


def fixed_table(
    name: str, request: Request, documents: Iterable[tuple[Place, str, Any]], unit: str = "line"
) -> Table:
    """A format without column names answers to those asked for. It gives (place, text, label)."""
    text_column, label_column = request.text_columns[0], request.label_column or "label"
    rows = (
        (place, {text_column: text, label_column: label} if text or label else {})
        for place, text, label in documents
    )
    return Table(name, (*request.text_columns, label_column), rows, unit)


def as_text(cell: Any) -> str:
    """A cell as a person would type it."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case float():
            return "" if cell != cell else repr(cell).removesuffix(".0")
        case bytes():
            return cell.decode(errors="replace")
        case list():
            return "\n\n".join(map(as_text, cell))
    return str(cell)
