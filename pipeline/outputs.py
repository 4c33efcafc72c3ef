"""A stage's outputs, which all appear when it succeeds, and none when it fails."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from seqcnn.model.files import replacing
from seqcnn.pipeline import paths


class Outputs:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack

    def file(self, target: Path) -> Path:
        """Where to write the file that becomes `target`."""
        return self._stack.enter_context(replacing(target, paths.SCRATCH))

    def folder(self, target: Path) -> Path:
        """An empty folder that becomes `target`."""
        folder = self.file(target)
        folder.mkdir()
        return folder


@contextmanager
def staged_outputs() -> Iterator[Outputs]:
    paths.SCRATCH.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        yield Outputs(stack)
