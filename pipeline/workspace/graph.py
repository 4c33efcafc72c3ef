"""The stages, as the installed copy of dvc.yaml declares them."""

from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from typing import Any

from seqcnn.model.files import digest
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.config.params_file import Tree, parse_yaml
from seqcnn.pipeline.workspace import fingerprints
from seqcnn.pipeline.workspace.fingerprints import files_in


def read_graph() -> Tree:
    return parse_yaml(files(__name__).joinpath("stages.yaml").read_bytes(), "dvc.yaml")


def entries(graph: Tree) -> Tree:
    """Each stage's own keys, which a `foreach` has under `do`."""
    return {name: entry.get("do", entry) for name, entry in graph["stages"].items()}


STAGES = entries(read_graph())


@dataclass(frozen=True)
class Stage:
    name: str
    params: Params
    key: str | None = None
    """Which of a `foreach`."""

    def __str__(self) -> str:
        return f"{self.name}@{self.key}" if self.key else self.name

    @property
    def module(self) -> str:
        return f"seqcnn.pipeline.stages.{self.name}"

    def fingerprint(self) -> dict[str, Any]:
        """What DVC cannot watch: code, libraries, defaults, the order of a mapping, and `meta`."""
        named = (attrgetter(key)(self.params) or () for key in self._meta("files"))
        paths = [path for own in named for path in ([own] if isinstance(own, str) else own)]
        return {
            "code": fingerprints.code_fingerprint(self.module),
            "libraries": fingerprints.library_versions(self.module),
            "params": repr(self.values()),
            "files": list(map(fingerprints.source_fingerprint, paths)),
        }

    def values(self) -> dict[str, Any]:
        """Of the params that it reads."""
        params: Any = self.params
        if self.name == "candidate":
            params = params.for_candidate(self.key)
        keys = *STAGES[self.name].get("params", []), *self._meta("params")
        return {key: attrgetter(key)(params) for key in keys}

    def deps(self, root: Path) -> list[Path]:
        item = self.params.corpus.files.get(self.key or "") or self.key or ""
        return [root / dep.replace("${item}", item) for dep in STAGES[self.name].get("deps", [])]

    def identity(self, root: Path) -> str:
        """A hash of all that its result depends on. This reads every input."""
        inputs = [(str(file), digest(file)) for dep in self.deps(root) for file in files_in(dep)]
        return sha256(repr((self.fingerprint(), inputs)).encode()).hexdigest()[:32]

    def _meta(self, key: str) -> list[str]:
        return STAGES[self.name].get("meta", {}).get(key, [])


def all_outs() -> list[Path]:
    """For a `foreach`, the folder that holds those of all its stages."""
    outs = (out for own in STAGES.values() for out in own.get("outs", []) + own.get("metrics", []))
    names = (out if isinstance(out, str) else next(iter(out)) for out in outs)
    return [Path(name.partition("/${")[0]) for name in names]
