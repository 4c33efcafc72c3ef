"""Excel workbooks, with every cell as text."""

import warnings
from itertools import chain, islice
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers.damage import ANY, guarded, reporting_damage
from seqcnn.pipeline.corpus.readers.header import ROWS_SEARCHED, find_header
from seqcnn.pipeline.corpus.readers.streams import open_bytes
from seqcnn.pipeline.corpus.readers.table import Request, Table, as_text, listing, same_name


def read_workbook(path: Path, request: Request) -> Table:
    # openpyxl warns of each feature that it would drop on saving, which we never do.
    warnings.filterwarnings("ignore", module="openpyxl")
    with reporting_damage(path, ANY):
        try:
            sheets = load_workbook(open_bytes(path), read_only=True, data_only=True).worksheets
        except (KeyError, OSError) as error:
            raise InputError(
                f"{path} is a zip archive, but not an xlsx workbook. Unpack it, or save it as xlsx."
            ) from error
    if request.sheet:
        chosen = [sheet for sheet in sheets if same_name(sheet.title, request.sheet)]
    else:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if not chosen:
        raise InputError(
            f'{path} has no sheet "{request.sheet}" (it has: '
            f"{listing(sheet.title for sheet in sheets)}). Correct corpus.sheet in params.yaml."
        )
    tables = {sheet.title: _read_sheet(path, sheet, request) for sheet in chosen}
    fitting = [title for title, (found, _) in tables.items() if found == len(request.columns)]
    if len(fitting) > 1:
        raise InputError(
            f"{path} has the columns on several sheets: {listing(fitting)}. "
            "Set corpus.sheet in params.yaml to one of them."
        )
    return max(tables.values(), key=lambda entry: (entry[0], len(entry[1].columns)))[1]


def _read_sheet(path: Path, sheet: Any, request: Request) -> tuple[int, Table]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    values = guarded(path, sheet.iter_rows(values_only=True), ANY)
    cells = ([unescape(as_text(value)) for value in row] for row in values)
    head = list(islice(cells, ROWS_SEARCHED))
    found, header = find_header(head, request.columns)
    columns = head[header] if head else []
    rows = (
        (number, dict(zip(columns, row, strict=False)) if any(map(str.strip, row)) else {})
        for number, row in enumerate(chain(head[header + 1 :], cells), header + 2)
    )
    return found, Table(str(path), columns, rows, "row")
