"""What every format is read into, and what a reader is asked to look for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers.columns import Column, is_number, same_name, without_numbers

MAX_CHARACTERS = 10_000_000
"""The longest document that is read."""

type Place = int | str
"""Where a row stands in its file: the number that an editor shows, or a path within a folder."""
type Row = dict[str, Any]
type Rows = Iterator[tuple[Place, Row]]
type Remarks = dict[str, list[Place]]
"""What the user should hear about a file, with the places of each."""


class Skipped(dict[str, Any]):
    """An empty row, in the place of something that is no document."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class ShownDate(str):
    """A workbook's date, as its sheet shows it."""

    iso: str


@dataclass(frozen=True, kw_only=True)
class Request:
    """The columns that mark a header row, and the user's word on what a file cannot say itself."""

    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    split: str | None = None
    """Which part to take from a folder that has several."""
    encoding: str | None = None
    quoting: str = "auto"
    sheet: str | None = None
    header: bool | None = None
    lines: bool = False
    """Take each line of a text file as a document."""
    label_first: bool = False
    """Likewise, and its first word as the label."""

    @property
    def names(self) -> list[str]:
        """The columns that a header would hold."""
        return [name for name in self.text_columns + self.label_columns if not is_number(name)]


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Rows
    """A wholly blank row is an empty mapping."""
    unit: str = "line"
    paths: Sequence[str] = ()
    """To the values that are nested in its columns."""
    class_columns: Sequence[str] = ()
    """Those that the file itself declares to hold classes."""
    has_header: bool | None = True
    """With none, the columns are named by number. If it is unclear, the first row names them."""
    remarks: Remarks = field(default_factory=lambda: defaultdict(list))
    """They are complete once the rows are read."""

    def where(self, place: Place) -> str:
        return f"{self.name}, {self.unit} {place}"

    def find(self, column: str) -> Column | None:
        """A path's last name will also do, so that a nested file and a flat one go together."""
        if key := self._key(column):
            return Column(key)
        if is_number(column) and 0 < int(column) <= len(self.columns):
            self.check_header()
            return Column(self.columns[int(column) - 1])
        first, *steps = column.split(".")
        known = (path for path in self.paths if same_name(path, without_numbers(column)))
        if (key := self._key(first)) and any(known):
            return Column(key, tuple(steps))
        return Column(key) if steps and (key := self._key(steps[-1])) else None

    def require(self, column: str, fix: str) -> Column:
        if (found := self.find(column)) is None:
            names = listing(dict.fromkeys([*self.columns, *self.paths]))
            numbered = "no header, so its columns go by number: " * (self.has_header is False)
            raise InputError(
                f'{self.name} has no column "{column}" (it has{" " if numbered else ": "}'
                f"{numbered}{names}). {fix}"
            )
        return found

    def check_header(self) -> None:
        if self.has_header is None:
            raise InputError(
                f"It is not plain whether the first row of {self.name} ({listing(self.columns, 4)})"
                " is a header or a document. Set corpus.header to true or false, or give predict "
                "--header or --no-header."
            )

    def _key(self, column: str) -> str | None:
        """The table's own spelling of a name, whatever its case and the spaces around it."""
        matches = [name for name in self.columns if same_name(name, column)]
        exact = [name for name in matches if name == column]
        if len(exact or matches) > 1:
            raise InputError(
                f'{self.name} has several columns named "{column}". Rename all but one.'
            )
        return next(iter(exact or matches), None)


def listing(names: Iterable[str], most: int = 20) -> str:
    shown = [name if len(name) <= 40 else name[:37] + "..." for name in names if name.strip()]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest or "none"


def describe_remarks(remarks: Remarks) -> Iterator[str]:
    for remark, places in remarks.items():
        yield f"{len(places):,} {remark}: {listing(map(str, places), 8)}"


type Document = tuple[Place, str | Skipped, Any]
"""Its place, its text and its label."""


def fixed_table(
    name: str, request: Request, documents: Iterable[Document], unit: str = "line"
) -> Table:
    """A format without column names answers to those asked for."""
    text_column, label_column = request.text_columns[0], (*request.label_columns, "label")[0]

    def row(text: str | Skipped, label: Any) -> Row:
        if isinstance(text, Skipped):
            return text
        return {text_column: text, label_column: label} if text or label else {}

    rows = ((place, row(text, label)) for place, text, label in documents)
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
