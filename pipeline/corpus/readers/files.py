"""The table in one file. Content tells the format."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers import arrow, plain_text
from seqcnn.pipeline.corpus.readers.damage import guarded
from seqcnn.pipeline.corpus.readers.delimited import read_delimited
from seqcnn.pipeline.corpus.readers.dialects import Layout, find_layout
from seqcnn.pipeline.corpus.readers.doc_bin import read_doc_bin
from seqcnn.pipeline.corpus.readers.grid import ROWS_SEARCHED
from seqcnn.pipeline.corpus.readers.json_records import read_json_array, read_json_lines
from seqcnn.pipeline.corpus.readers.streams import detect_encoding, first_bytes, read_lines
from seqcnn.pipeline.corpus.readers.table import Request, Table


def read_file(path: Path, request: Request) -> Table:
    table = _read(path, request)
    return replace(table, rows=guarded(path, table.rows))


def _read(path: Path, request: Request) -> Table:
    signature = first_bytes(path, 6)
    if signature.startswith(arrow.SIGNATURES):
        return arrow.read_arrow(path, signature)
    if signature.startswith(b"PK\x03\x04"):
        from seqcnn.pipeline.corpus.readers import workbook  # openpyxl is slow to import.

        return workbook.read_workbook(path, request)
    if signature.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or encrypted Excel file. Save it as xlsx or CSV.")
    if not signature:
        raise InputError(f"{path} is empty. It should hold a header and then a row for each text.")
    if ".spacy" in map(str.lower, path.suffixes):
        return read_doc_bin(path)
    return _read_text(path, request.encoding or detect_encoding(path), request)


def _read_text(path: Path, encoding: str, request: Request) -> Table:
    if request.lines:
        return plain_text.read_text_lines(path, encoding, request)
    filled = list(islice(filter(str.strip, read_lines(path, encoding)), 5))
    start = "".join(line[:1000] for line in filled).lstrip()
    if re.match(r'\[\s*(\{\s*["}]|\]\s*$)', start):
        return read_json_array(path, encoding, request)
    if re.match(r'\{\s*["}]', start) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return read_json_lines(path, encoding, request)
    if filled and plain_text.FASTTEXT_LABEL.search(filled[0]):
        return plain_text.read_fasttext(path, encoding, request)

    head = list(islice(read_lines(path, encoding), ROWS_SEARCHED))
    layout = find_layout(head, request)
    if request.label_first and request.label_columns and layout.found < 2:
        return plain_text.read_labelled_lines(path, encoding, request)
    is_table = layout.found or all("\t" in line for line in filled)
    if not (is_table or request.label_columns) and ".txt" in map(str.lower, path.suffixes):
        return plain_text.read_text_lines(path, encoding, request)
    if not is_table and request.label_columns and _start_with_labels(head, layout):
        raise InputError(
            f"{path} is not a table. If each line is a label, a space and then the text, "
            "set corpus.label_first to true (for init: --set corpus.label_first=true)."
        )
    return read_delimited(path, encoding, head, layout, request)


def _start_with_labels(head: list[str], layout: Layout) -> bool:
    """Whether the lines start with a few recurring words, and no separator splits them evenly."""
    firsts = [line.split()[0] for line in head if len(line.split()) > 1]
    widths = [len(row) for row in layout.dialect.parser(head[layout.header :]) if row]
    is_even = widths and widths[0] > 1 and widths.count(widths[0]) > 0.9 * len(widths)
    return not is_even and 0 < len(set(firsts)) <= 0.6 * len(firsts)
