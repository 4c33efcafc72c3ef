"""The one reader of users' files and folders, for training and predicting."""

from collections.abc import Iterator
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers.damage import reporting_damage
from seqcnn.pipeline.corpus.readers.files import read_file
from seqcnn.pipeline.corpus.readers.folders import Folder
from seqcnn.pipeline.corpus.readers.imdb import imdb_splits, is_imdb, read_imdb
from seqcnn.pipeline.corpus.readers.table import Request, Table


def read_tables(path: Path, request: Request) -> Iterator[Table]:
    """The table in a file, or those in a folder."""
    if not path.exists():
        raise InputError(f"{path} does not exist (looking from {Path.cwd()}). Correct the path.")
    with reporting_damage(path):
        if is_imdb(path):
            yield read_imdb(path, request)
        elif path.is_dir():
            yield from Folder(path).tables(request)
        else:
            yield read_file(path, request)


def splits_in(path: Path) -> set[str]:
    """Those into which a data set is divided already."""
    with reporting_damage(path):
        if is_imdb(path):
            return imdb_splits(path)
        return set(Folder(path).splits.values()) if path.is_dir() else set()
