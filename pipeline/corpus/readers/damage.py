"""What libraries raise on a damaged file, as a message."""

import tarfile
import zlib
from collections.abc import Iterator
from compression.gzip import BadGzipFile
from compression.zstd import ZstdError
from contextlib import contextmanager
from pathlib import Path

from seqcnn.model.errors import InputError

type Errors = tuple[type[Exception], ...]

_OF_ARCHIVES: Errors = EOFError, BadGzipFile, zlib.error, ZstdError, tarfile.TarError
ANY: Errors = (Exception,)
"""openpyxl and Arrow fail on damage in ways that they do not list."""


@contextmanager
def reporting_damage(path: Path, errors: Errors = _OF_ARCHIVES) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except errors as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"{path} is damaged or cut short ({reason}). Copy or export it again."
        ) from error


def guarded[Item](
    path: Path, items: Iterator[Item], errors: Errors = _OF_ARCHIVES
) -> Iterator[Item]:
    with reporting_damage(path, errors):
        yield from items
