"""Formats without columns: a document on each line."""

import re
from pathlib import Path

from seqcnn.pipeline.corpus.readers.streams import read_lines
from seqcnn.pipeline.corpus.readers.table import Document, Request, Table, fixed_table

FASTTEXT_LABEL = re.compile(r"(?<![^\s,])__label__(\S+?)(?: ?,)?(?=\s|$|__label__)")


def read_text_lines(path: Path, encoding: str, request: Request) -> Table:
    lines = enumerate(read_lines(path, encoding), 1)
    return fixed_table(str(path), request, ((n, line.strip(), None) for n, line in lines))


def read_labelled_lines(path: Path, encoding: str, request: Request) -> Table:
    def document(number: int, line: str) -> Document:
        label, text, *_ = *line.split(maxsplit=1), "", ""
        return number, text.strip(), label

    lines = enumerate(read_lines(path, encoding), 1)
    return fixed_table(str(path), request, (document(*own) for own in lines))


def read_fasttext(path: Path, encoding: str, request: Request) -> Table:
    documents = (
        (number, FASTTEXT_LABEL.sub("", line).strip(), FASTTEXT_LABEL.findall(line) or None)
        for number, line in enumerate(read_lines(path, encoding), 1)
    )
    return fixed_table(str(path), request, documents)
