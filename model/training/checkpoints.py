"""Unfinished work that outlives its process."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from safetensors import safe_open

from seqcnn.model.compute.arrays import Arrays
from seqcnn.model.files import digest, write_arrays
from seqcnn.model.log import log

_PARTIAL, _ARRAY = ".partial", "$array"


@dataclass
class Checkpoints:
    """Named files. Each is stored under the hash of its content, by which damage shows."""

    folder: Path
    read_only: bool = False
    """Then `save` does nothing, as where another process saves the same."""
    resumed: bool = False
    """Whether any checkpoint has been found."""

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A path to write to. The last file of that name stays until this one is whole."""
        folder = self.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{uuid4()}{_PARTIAL}"
        try:
            yield path
            new = path.rename(folder / digest(path))
        finally:
            path.unlink(missing_ok=True)
        for old in set(self._files(name)) - {new}:
            old.unlink(missing_ok=True)

    def find(self, name: str) -> Path | None:
        if not (files := self._files(name)):
            return None
        if digest(files[0]) != files[0].name:
            log.warning(f"The checkpoint of {name} is damaged, so its work is done again")
            return None
        self.resumed = True
        return files[0]

    def path(self, name: str) -> Path:
        """Of a file that has just been found or written."""
        return self._files(name)[0]

    def save(self, name: str, state: Any) -> None:
        """`state` is what JSON can hold, with numpy arrays anywhere in it."""
        if self.read_only:
            return
        arrays: Arrays = {}

        def set_aside(array: np.ndarray) -> dict[str, str]:
            arrays[key := str(len(arrays))] = array
            return {_ARRAY: key}

        with self.writing(name) as path:
            write_arrays(path, arrays, {"state": json.dumps(state, default=set_aside)})

    def load(self, name: str) -> Any:
        """What was saved last, or None."""
        if (path := self.find(name)) is None:
            return None
        with safe_open(path, "numpy") as file:
            return json.loads(
                file.metadata()["state"],
                object_hook=lambda own: file.get_tensor(own[_ARRAY]) if _ARRAY in own else own,
            )

    def _files(self, name: str) -> list[Path]:
        """The newest first. A kill can leave two."""
        whole = (path for path in (self.folder / name).glob("*") if path.suffix != _PARTIAL)
        return sorted(whole, key=lambda path: -path.stat().st_mtime_ns)
