"""Formats without columns: a document on each line, or in each file of a folder."""

import re
from pathlib import Path

from seqcnn.pipeline.corpus.readers.streams import detect_encoding, read_lines
from seqcnn.pipeline.corpus.readers.table import Request, Table, fixed_table

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def read_text_lines(path: Path, encoding: str, request: Request) -> Table:
    lines = enumerate(read_lines(path, encoding), 1)
    return fixed_table(str(path), request, ((n, line.strip(), None) for n, line in lines))


def read_fasttext(path: Path, encoding: str, request: Request) -> Table:
    documents = (
        (number, FASTTEXT_LABEL.sub("", line).strip(), FASTTEXT_LABEL.findall(line) or None)
        for number, line in enumerate(read_lines(path, encoding), 1)
    )
    return fixed_table(str(path), request, documents)


def read_text_files(folder: Path, files: list[Path], request: Request) -> Table:
    """A file's label is the name of the folder, just under `folder`, that it lies in."""

    def document(file: Path) -> tuple[str, str, str | None]:
        inside = file.relative_to(folder)
        text = "".join(read_lines(file, request.encoding or detect_encoding(file)))
        return inside.as_posix(), text, inside.parts[0] if len(inside.parts) > 1 else None

    return fixed_table(str(folder), request, map(document, files), "file")
