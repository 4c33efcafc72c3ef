"""Excel workbooks, with every cell as the text that its sheet shows."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import load_workbook
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers import grid
from seqcnn.pipeline.corpus.readers.cell_formats import shown
from seqcnn.pipeline.corpus.readers.columns import same_name
from seqcnn.pipeline.corpus.readers.damage import ANY, guarded, reporting_damage
from seqcnn.pipeline.corpus.readers.streams import open_bytes
from seqcnn.pipeline.corpus.readers.table import Remarks, Request, Table, listing

_STRICT = b"http://purl.oclc.org/ooxml/"
_USUAL_NAMESPACES = {b"spreadsheetml/main": SHEET_MAIN_NS, b"officeDocument/relationships": REL_NS}


def read_workbook(path: Path, request: Request) -> Table:
    # openpyxl warns of each feature that it would drop on saving, which we never do.
    warnings.filterwarnings("ignore", module="openpyxl")
    sheets = _open(path, data_only=False).worksheets
    if request.sheet:
        chosen = [sheet for sheet in sheets if same_name(sheet.title, request.sheet)]
    else:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if not chosen:
        raise InputError(
            f'{path} has no sheet "{request.sheet}" (it has: '
            f"{listing(sheet.title for sheet in sheets)}). Correct corpus.sheet in params.yaml."
        )
    stored = cache(lambda: _open(path, data_only=True))
    tables = {sheet.title: _read_sheet(path, sheet, stored, request) for sheet in chosen}
    wanted = request.text_columns + request.label_columns
    fitting = [title for title, (_, table) in tables.items() if all(map(table.find, wanted))]
    if len(fitting) > 1:
        raise InputError(
            f"{path} has the columns on several sheets: {listing(fitting)}. "
            "Set corpus.sheet in params.yaml to one of them."
        )
    return max(tables.values(), key=lambda entry: (entry[0], len(entry[1].columns)))[1]


def _open(path: Path, data_only: bool) -> Any:
    with reporting_damage(path, ANY):
        try:
            return load_workbook(_not_strict(open_bytes(path)), read_only=True, data_only=data_only)
        except (KeyError, OSError) as error:
            raise InputError(
                f"{path} is a zip archive, but not an xlsx workbook. Unpack it, or save it as xlsx."
            ) from error


def _not_strict(file: IO[bytes]) -> IO[bytes]:
    """Strict Open XML differs in its namespaces, which openpyxl does not know."""
    if _STRICT not in (book := ZipFile(file)).read("_rels/.rels"):
        return file
    with file, ZipFile(copy := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as usual:
        for name in book.namelist():
            content = book.read(name)
            for strict, namespace in _USUAL_NAMESPACES.items():
                content = content.replace(_STRICT + strict, namespace.encode())
            usual.writestr(name, content)
    return copy


def _read_sheet(
    path: Path, sheet: Any, stored: Callable[[], Any], request: Request
) -> tuple[int, Table]:
    remarks: Remarks = defaultdict(list)
    cells = guarded(path, _texts(sheet, stored, remarks), ANY)
    head = list(islice(cells, grid.ROWS_SEARCHED))
    found, header = grid.find_header(head, request.names)
    columns, has_header, above = head[header] if head else [], request.header, header + 1
    if has_header is None:
        has_header = bool(found) or grid.is_header(columns, list(filter(any, head[above:])))
    if has_header is False:
        columns, above = grid.numbered([max(head, key=len, default=[])]), 0
    rows = grid.keyed(columns, enumerate(chain(head[above:], cells), above + 1), bool(above))
    return found, Table(str(path), columns, rows, "row", has_header=has_header, remarks=remarks)


def _texts(sheet: Any, stored: Callable[[], Any], remarks: Remarks) -> Iterator[list[str]]:
    """openpyxl gives formulas or their values. So the first formula has the sheet opened again."""
    values = cache(lambda: _rows(stored()[sheet.title]))
    for number, row in _rows(sheet):
        formulas = [cell.data_type == "f" for cell in row]
        if any(formulas):
            _, row = next(own for own in values() if own[0] == number)
        texts = []
        for cell, is_formula in zip(row, formulas, strict=True):
            is_error = cell.data_type == "e"
            if is_error or (is_formula and cell.value is None and cell.data_type == "n"):
                what = f"the error {cell.value}" if is_error else "a formula with no stored value"
                remarks[f"cells hold {what}, and were read as empty"].append(cell.coordinate)
            is_empty = is_error or cell.value is None
            texts.append("" if is_empty else shown(cell.value, cell.number_format))
        yield texts


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    return enumerate(sheet.iter_rows())
