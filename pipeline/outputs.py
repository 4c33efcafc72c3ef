"""A stage's outputs, which all appear when it succeeds, and its checkpoints, which then go."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from seqcnn.model.files import replacing
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say

if TYPE_CHECKING:
    from seqcnn.model.checkpoints import Checkpoints


class Outputs:
    """With `read_only`, another process keeps the checkpoints."""

    def __init__(
        self, stack: ExitStack, stage: str, identity: Callable[[], str], read_only: bool
    ) -> None:
        self._stack, self._identity, self._read_only = stack, identity, read_only
        self._checkpoints = (paths.CHECKPOINTS / stage).absolute()

    def file(self, target: Path, owned: Collection[str] = ()) -> Path:
        """Where to write the file that becomes `target`."""
        return self._stack.enter_context(replacing(target, paths.SCRATCH, owned))

    def folder(self, target: Path, owned: Collection[str] = ()) -> Path:
        """An empty folder that becomes `target`, or whose files replace those `owned` in it."""
        folder = self.file(target, owned)
        folder.mkdir()
        return folder

    @cached_property
    def checkpoints(self) -> Checkpoints:
        """Those of earlier tries with the same params, inputs and code. All others are deleted."""
        from seqcnn.model.checkpoints import Checkpoints  # The quickest stages need no numpy.

        folder = self._checkpoints / self._identity()
        self.forget_checkpoints(but=folder)
        return Checkpoints(folder, say, self._read_only)

    def forget_checkpoints(self, but: Path | None = None) -> None:
        for folder in self._checkpoints.glob("*"):
            if folder != but and not self._read_only:
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def staged_outputs(stage: str, identity: Callable[[], str], read_only: bool) -> Iterator[Outputs]:
    paths.SCRATCH.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        yield (outputs := Outputs(stack, stage, identity, read_only))
    outputs.forget_checkpoints()
