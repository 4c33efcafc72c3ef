"""One run of a stage. Its outputs all appear when it succeeds, and its checkpoints then go."""

import shutil
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from seqcnn.model.files import replacing
from seqcnn.pipeline.workspace.graph import Stage
from seqcnn.pipeline.workspace.paths import Paths

if TYPE_CHECKING:
    from seqcnn.model.training.checkpoints import Checkpoints


class Job(ExitStack):
    """A follower saves no checkpoints, as where another process saves the same."""

    def __init__(self, stage: Stage, paths: Paths, is_follower: bool = False) -> None:
        super().__init__()
        self.stage, self.params, self.paths = stage, stage.params, paths
        self.is_follower = is_follower
        self._checkpoints = (paths.checkpoints / str(stage)).absolute()
        paths.scratch.mkdir(parents=True, exist_ok=True)
        self.push(lambda error, *_: None if error else self.forget_checkpoints())

    def run(self) -> None:
        import_module(self.stage.module).run(self)

    def file(self, target: Path, owned: Collection[str] = ()) -> Path:
        """Where to write what becomes `target`. Of a folder, only `owned` files are replaced."""
        return self.enter_context(replacing(target, self.paths.scratch, owned))

    def folder(self, target: Path) -> Path:
        """An empty folder that becomes `target`."""
        (folder := self.file(target)).mkdir()
        return folder

    @cached_property
    def checkpoints(self) -> Checkpoints:
        """Those of earlier tries with the same params, inputs and code. All others are deleted."""
        from seqcnn.model.training.checkpoints import Checkpoints  # Quick stages need no numpy.

        folder = self._checkpoints / self.stage.identity(self.paths.root)
        self.forget_checkpoints(but=folder)
        return Checkpoints(folder, read_only=self.is_follower)

    def forget_checkpoints(self, but: Path | None = None) -> None:
        for folder in self._checkpoints.glob("*"):
            if folder != but and not self.is_follower:
                shutil.rmtree(folder, ignore_errors=True)
