"""JSON Lines, and a JSON array of objects. Numbers stay as they were typed."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers import label_studio
from seqcnn.pipeline.corpus.readers.columns import paths_in
from seqcnn.pipeline.corpus.readers.streams import read_lines
from seqcnn.pipeline.corpus.readers.table import Request, Rows, Table

_ROWS_THAT_NAME_COLUMNS = 1000, 50_000
"""The second where the first lack a column, as rows that are not labelled yet may."""
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def read_json_lines(path: Path, encoding: str, request: Request) -> Table:
    def values() -> Iterator[tuple[int, Any]]:
        lines = enumerate(read_lines(path, encoding), 1)
        return (
            (n, _decode(line, path, n) if line and not line.isspace() else {}) for n, line in lines
        )

    return _table(path, values, "line", request)


def read_json_array(path: Path, encoding: str, request: Request) -> Table:
    values = _decode("".join(read_lines(path, encoding)), path, None)
    return _table(path, lambda: enumerate(values, 1), "item", request)


def _decode(text: str, path: Path, line: int | None) -> Any:
    try:
        return DECODER.decode(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}, line {line or getattr(error, 'lineno', 1)}, is not JSON "
            f"({getattr(error, 'msg', 'nested too deeply')}). "
            "The file should hold one object on each line, or one array of objects."
        ) from error


def _table(
    path: Path, values: Callable[[], Iterator[tuple[int, Any]]], unit: str, request: Request
) -> Table:
    def objects() -> Rows:
        for number, value in values():
            if not isinstance(value, dict):
                raise InputError(
                    f'{path}, {unit} {number}, is not an object such as {{"text": "..."}}. '
                    "Correct or remove it."
                )
            yield number, value

    has_tasks = label_studio.is_task(next((row for _, row in objects() if row), {}))

    def rows() -> Rows:
        return ((n, label_studio.settled(row)) for n, row in objects()) if has_tasks else objects()

    for count in _ROWS_THAT_NAME_COLUMNS:
        columns, paths = dict[str, None](), dict[str, None]()
        for _, row in islice(rows(), count):
            columns |= dict.fromkeys(row)
            paths |= dict.fromkeys(paths_in(row))
        table = Table(str(path), [*columns], rows(), unit, [p for p in paths if p not in columns])
        if all(map(table.find, request.names)):
            break
    return table
