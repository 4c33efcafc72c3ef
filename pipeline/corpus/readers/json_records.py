"""JSON Lines, and a JSON array of objects. Numbers stay as they were typed."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers.streams import read_lines
from seqcnn.pipeline.corpus.readers.table import Place, Row, Table

_ROWS_THAT_NAME_COLUMNS = 1000
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def read_json_lines(path: Path, encoding: str) -> Table:
    lines = enumerate(read_lines(path, encoding), 1)
    values = ((n, {} if line.isspace() else _decode(line, path, n)) for n, line in lines)
    return _table(path, values, "line")


def read_json_array(path: Path, encoding: str) -> Table:
    values = _decode("".join(read_lines(path, encoding)), path, None)
    return _table(path, enumerate(values, 1), "item")


def _decode(text: str, path: Path, line: int | None) -> Any:
    try:
        return _DECODER.decode(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}, line {line or getattr(error, 'lineno', 1)}, is not JSON "
            f"({getattr(error, 'msg', 'nested too deeply')}). "
            "The file should hold one object on each line, or one array of objects."
        ) from error


def _table(path: Path, values: Iterator[tuple[int, Any]], unit: str) -> Table:
    def objects() -> Iterator[tuple[Place, Row]]:
        for number, value in values:
            if not isinstance(value, dict):
                raise InputError(
                    f'{path}, {unit} {number}, is not an object such as {{"text": "..."}}. '
                    "Correct or remove it."
                )
            yield number, value

    rows = objects()
    head = list(islice(rows, _ROWS_THAT_NAME_COLUMNS))
    columns = list(dict.fromkeys(key for _, row in head for key in row))
    return Table(str(path), columns, chain(head, rows), unit)
