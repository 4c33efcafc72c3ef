"""The one reader of users' files, for training and predicting. Content tells the format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers import plain_text
from seqcnn.pipeline.corpus.readers.damage import guarded, reporting_damage
from seqcnn.pipeline.corpus.readers.delimited import read_delimited
from seqcnn.pipeline.corpus.readers.imdb import is_imdb, read_imdb
from seqcnn.pipeline.corpus.readers.json_records import read_json_array, read_json_lines
from seqcnn.pipeline.corpus.readers.parquet import read_parquet
from seqcnn.pipeline.corpus.readers.streams import detect_encoding, open_bytes, read_lines
from seqcnn.pipeline.corpus.readers.table import Request, Table

_TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx"}


def read_tables(path: Path, request: Request) -> Iterator[Table]:
    """The table in a file, or those in a folder."""
    if not path.exists():
        raise InputError(f"{path} does not exist (looking from {Path.cwd()}). Correct the path.")
    with reporting_damage(path):
        if is_imdb(path):
            yield read_imdb(path, request)
        elif path.is_dir():
            yield from _read_folder(path, request)
        else:
            table = _read_file(path, request)
            yield replace(table, rows=guarded(path, table.rows))


def _read_folder(folder: Path, request: Request) -> Iterator[Table]:
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(map(_is_clutter, file.relative_to(folder).parts))
    )
    tables = [file for file in files if _TABLE_SUFFIXES & set(map(str.lower, file.suffixes))]
    if 2 * len(tables) < len(files) or not files:
        yield plain_text.read_text_files(folder, sorted(set(files) - set(tables)), request)
        return
    for file in tables:
        yield from read_tables(file, request)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _read_file(path: Path, request: Request) -> Table:
    with open_bytes(path) as file:
        signature = file.read(4)
    if signature == b"PAR1":
        return read_parquet(path)
    if signature == b"PK\x03\x04":
        from seqcnn.pipeline.corpus.readers.workbook import (
            read_workbook,
        )  # openpyxl is slow to import.

        return read_workbook(path, request)
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is an old or encrypted Excel file. Save it as xlsx or CSV.")
    if not signature:
        raise InputError(f"{path} is empty. It should hold a header and then a row for each text.")
    return _read_text_file(path, request.encoding or detect_encoding(path), request)


def _read_text_file(path: Path, encoding: str, request: Request) -> Table:
    if request.lines:
        return plain_text.read_text_lines(path, encoding, request)
    head = list(islice(filter(str.strip, read_lines(path, encoding)), 5))
    start = "".join(line[:1000] for line in head).lstrip()
    if re.match(r'\[\s*(\{\s*["}]|\]\s*$)', start):
        return read_json_array(path, encoding)
    if re.match(r'\{\s*["}]', start) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return read_json_lines(path, encoding)
    if head and plain_text.FASTTEXT_LABEL.search(head[0]):
        return plain_text.read_fasttext(path, encoding, request)
    table = read_delimited(path, encoding, request)
    has_header = table.find(request.text_columns[0]) or all("\t" in line for line in head)
    if ".txt" in map(str.lower, path.suffixes) and not (request.label_column or has_header):
        return plain_text.read_text_lines(path, encoding, request)
    return table
