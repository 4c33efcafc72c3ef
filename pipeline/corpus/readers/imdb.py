"""Stanford's Large Movie Review Dataset (Maas et al., 2011), as its archive or unpacked."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers.table import Request, Table, fixed_table

_REVIEWS = {"train": "train/(neg|pos)", "test": "test/(neg|pos)", "unlabeled": "train/(unsup)"}
_REVIEW = re.compile(rf"/(?:{'|'.join(_REVIEWS.values())})/\d+_\d+\.txt$")


def is_imdb(path: Path) -> bool:
    if path.is_dir():
        if not all((path / part / "pos").is_dir() for part in ("train", "test")):
            return False
        return all(_REVIEW.search(file.as_posix()) for file in path.glob("*/*/[!.]*"))
    if not (path.is_file() and tarfile.is_tarfile(path)):
        return False
    with tarfile.open(path) as archive:
        return any("aclImdb" in Path(member.name).parts for member in archive)


def imdb_splits(path: Path) -> set[str]:
    lacks_unlabeled = path.is_dir() and not (path / "train/unsup").is_dir()
    return set(_REVIEWS) - ({"unlabeled"} if lacks_unlabeled else set())


def read_imdb(path: Path, request: Request) -> Table:
    if (split := request.split or "test") not in _REVIEWS:
        raise InputError(f"{path} has no {split} part. Remove it from corpus.files.")
    pattern = re.compile(rf"(?:^|/)({_REVIEWS[split]}/\d[^/]*\.txt)$")
    reviews = sorted(
        (match[1], content.decode(errors="replace"), match[2])
        for match, content in _matching_files(path, pattern)
    )
    return fixed_table(str(path), request, reviews, "file")


def _matching_files(path: Path, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bytes]]:
    if path.is_dir():
        for file in path.glob("*/*/*.txt"):
            if match := pattern.search(file.as_posix()):
                yield match, file.read_bytes()
        return
    with tarfile.open(path) as archive:
        for member in archive:
            if (match := pattern.search(member.name)) and (content := archive.extractfile(member)):
                yield match, content.read()
