"""A folder as a data set: tables, perhaps partitioned, or a text file for each document."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers import arrow
from seqcnn.pipeline.corpus.readers.damage import reporting_damage
from seqcnn.pipeline.corpus.readers.files import read_file
from seqcnn.pipeline.corpus.readers.streams import NotText, detect_encoding, first_bytes, read_lines
from seqcnn.pipeline.corpus.readers.table import (
    Document,
    Remarks,
    Request,
    Skipped,
    Table,
    fixed_table,
)

_TABLE_SUFFIXES = {*".csv .tsv .json .jsonl .ndjson .parquet .arrow .feather .xlsx .spacy".split()}
_CLUTTER = re.compile(
    r"(\.|~\$).*|__MACOSX|Thumbs\.db|desktop\.ini"
    r"|_SUCCESS|_(common_|spark_)?metadata|_(started|committed)_.*|_temporary|_delta_log"  # Spark's
)
_OF_DATASETS = re.compile(r"dataset_(info|infos|dict)\.json|state\.json|cache-\w+\.arrow")
"""What Hugging Face datasets keeps beside its tables."""
_NOTES = re.compile(r"(readme|licen[cs]e)(\.\w+)?", re.IGNORECASE)
_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
    **dict.fromkeys(["unlabeled", "unlabelled", "unsupervised"], "unlabeled"),
}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class Folder:
    """Its files of the commoner kind are its data. Paths are relative to it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        found = (file.relative_to(root) for file in root.rglob("*") if file.is_file())
        self._all = sorted(file for file in found if not any(map(_CLUTTER.fullmatch, file.parts)))
        if any(file.name.startswith("dataset_info") for file in self._all):
            self._all = [file for file in self._all if not _OF_DATASETS.fullmatch(file.name)]
        files = [file for file in self._all if not _NOTES.fullmatch(str(file))]
        tables = {file for file in files if self._is_table(file)}
        self._has_tables = 2 * len(tables) >= len(files) > 0
        self._data = [file for file in files if (file in tables) == self._has_tables]
        splits = {file: split for file in self._data if (split := self._split_of(file))}
        is_divided = len(splits) == len(self._data) and {"train"} < set(splits.values())
        self.splits = splits if is_divided else {}
        """Of each file, if the folder's own names divide it into train and others."""

    def tables(self, request: Request) -> Iterator[Table]:
        """The first has the remarks on the files that are not read."""
        files, remarks = self._choose(request.split)
        if not self._has_tables:
            documents = (self._document(file, request) for file in files)
            yield replace(fixed_table(str(self._root), request, documents, "file"), remarks=remarks)
            return
        for file in files:
            with reporting_damage(self._root / file):
                table = _with_partitions(read_file(self._root / file, request), file)
            table.remarks.update(remarks if file == files[0] else {})
            yield table

    def _choose(self, split: str | None) -> tuple[list[Path], Remarks]:
        files, data = [], set(self._data)
        remarks: Remarks = defaultdict(list)
        for file in self._all:
            if file not in data:
                kind = "tables" if self._has_tables else "documents"
                remarks[f"files were not read, being unlike the {kind} beside them"] += [str(file)]
            elif split and self.splits.get(file, split) != split:
                remarks[f"files belong to {self.splits[file]}, so were not read here"] += [
                    str(file)
                ]
            elif not self._has_tables or (self._root / file).stat().st_size:
                files.append(file)
        if self._data and not files:
            raise InputError(f"{self._root} has no {split or 'filled'} files. Correct its path.")
        return files, remarks

    def _is_table(self, file: Path) -> bool:
        """Hive gives its files no extension."""
        if file.suffix:
            return not _TABLE_SUFFIXES.isdisjoint(map(str.lower, file.suffixes))
        return first_bytes(self._root / file, 6).startswith(arrow.SIGNATURES)

    def _split_of(self, file: Path) -> str | None:
        """From the top folder's name, or for a table from any folder's or the start of its own."""
        names = (*file.parts[:-1], re.split("[-_.]", file.name)[0])
        names = names if self._has_tables else file.parts[:-1][:1]
        return next(filter(None, (_SPLITS.get(name.lower()) for name in names)), None)

    def _document(self, file: Path, request: Request) -> Document:
        """Its label is the name of its top folder, below that of its split."""
        path, folders = self._root / file, file.parts[bool(self.splits) : -1]
        try:
            with reporting_damage(path):
                text = "".join(read_lines(path, request.encoding or detect_encoding(path)))
        except NotText:
            return file.as_posix(), Skipped("not text in a known encoding"), None
        return file.as_posix(), text, next(iter(folders), None)


def _with_partitions(table: Table, file: Path) -> Table:
    """Spark and Hive keep a column's value in the name of a folder, as `label=spam`."""
    pairs = (map(unquote, name.split("=", 1)) for name in file.parts[:-1] if "=" in name)
    cells = {key: None if own == _NO_VALUE else own for key, own in pairs if not table.find(key)}
    if not cells:
        return table
    rows = ((place, row and row | cells) for place, row in table.rows)
    return replace(table, columns=[*table.columns, *cells], rows=rows)
