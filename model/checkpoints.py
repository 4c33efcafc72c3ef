"""Unfinished work that outlives its process."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from safetensors.numpy import load_file

from seqcnn.model.files import digest, write_arrays

_PARTIAL, _STATE, _ARRAY = ".partial", "state", "$array"


@dataclass
class Checkpoints:
    """Named files. Each is stored under the hash of its content, by which damage shows."""

    folder: Path
    on_damage: Callable[[str], None]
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
        for path in self._files(name):
            if digest(path) == path.name:
                self.resumed = True
                return path
            self.on_damage(f"The checkpoint {name} is damaged, so its work is done again")
        return None

    def path(self, name: str) -> Path:
        """Of a file that has just been found or written."""
        return next(self._files(name))

    def save(self, name: str, state: Any) -> None:
        """`state` is what JSON can hold, with numpy arrays anywhere in it."""
        if self.read_only:
            return
        arrays: dict[str, np.ndarray] = {}

        def set_aside(array: np.ndarray) -> dict[str, str]:
            arrays[key := str(len(arrays))] = array
            return {_ARRAY: key}

        text = json.dumps(state, default=set_aside)
        with self.writing(name) as path:
            write_arrays(path, arrays | {_STATE: np.frombuffer(text.encode(), np.uint8)})

    def load(self, name: str) -> Any:
        """What was saved last, or None."""
        if (path := self.find(name)) is None:
            return None
        arrays = load_file(path)
        return json.loads(
            arrays[_STATE].tobytes(),
            object_hook=lambda value: arrays[value[_ARRAY]] if _ARRAY in value else value,
        )

    def _files(self, name: str) -> Iterator[Path]:
        return (path for path in (self.folder / name).glob("*") if path.suffix != _PARTIAL)
