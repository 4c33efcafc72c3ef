"""What dvc.yaml and the installed code say that a stage depends on."""

from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from seqcnn.model.files import digest
from seqcnn.model.kinds import NETWORK_KINDS
from seqcnn.pipeline import params_file, stages
from seqcnn.pipeline.fingerprints import (
    code_fingerprint,
    files_in,
    library_versions,
    source_fingerprint,
)
from seqcnn.pipeline.params import OWN_SOURCES, Params


@dataclass(frozen=True)
class Stage:
    name: str
    key: str | None = None
    """Which of a `foreach`."""

    def __str__(self) -> str:
        return f"{self.name}@{self.key}" if self.key else self.name

    def fingerprint(self, params: Params) -> dict[str, Any]:
        """Its code and libraries, and what DVC cannot watch for it.

        DVC sees neither the default of a param that is left out, nor the order of a mapping.
        """
        module = f"{stages.__name__}.{self.name}"
        return {
            "code": code_fingerprint(module),
            "libraries": library_versions(module),
            "params": repr(self.params(params)),
            "inputs": self._unseen(params),
        }

    def params(self, params: Params) -> dict[str, Any]:
        keys = (key for key in self._entry.get("params", []) if isinstance(key, str))
        return {key: _value(params, key) for key in keys}

    def deps(self, params: Params) -> list[Path]:
        item = params.corpus.files.get(self.key or "") or self.key or ""
        return [Path(dep.replace("${item}", item)) for dep in self._entry.get("deps", [])]

    def identity(self, params: Params) -> str:
        """A hash of all that its result depends on. This reads every input."""
        files = [(str(f), digest(f)) for dep in self.deps(params) for f in files_in(dep)]
        return sha256(repr((self.fingerprint(params), files)).encode()).hexdigest()[:32]

    def outs(self) -> list[Path]:
        """For a `foreach`, the folder that holds those of all its stages."""
        outs = [*self._entry.get("outs", []), *self._entry.get("metrics", [])]
        names = (out if isinstance(out, str) else next(iter(out)) for out in outs)
        return [Path(name.partition("/${")[0]) for name in names]

    @cached_property
    def _entry(self) -> dict[str, Any]:
        entry = _parsed(Path("dvc.yaml").read_bytes())["stages"].get(self.name, {})
        return entry.get("do", entry)

    def _unseen(self, params: Params) -> list[Any]:
        corpus, pipeline = params.corpus, params.segment.pipeline
        reading = [corpus.language, corpus.text_columns, corpus.id_column]
        lexicons = map(source_fingerprint, params.classic.lexicons)
        match self.name:
            case "split":
                return [corpus.label_separator]
            case "segment":
                return [corpus.language, pipeline and source_fingerprint(pipeline)]
            case "language_model":
                return reading
            case "channels":
                sources = {channel.source for channel in params.channels.values()} - OWN_SOURCES
                return list(map(source_fingerprint, sorted(sources)))
            case "train":
                return [*reading, *lexicons]
            case "candidate" if self.key in NETWORK_KINDS:
                alone = replace(params.model, kind="sequential_cnn", blend=False)
                return [*reading, asdict(alone), asdict(params.train)]
            case "candidate":
                sections = asdict(params.linear), asdict(params.classic)
                return [*reading, *lexicons, *sections, params.train.refit, params.train.min_dev]
        return []


@cache
def _parsed(graph: bytes) -> Any:
    return params_file.parse_yaml(graph, "dvc.yaml")


def _value(params: Params, key: str) -> Any:
    value: Any = params
    for part in key.split("."):
        value = getattr(value, part, None)
    return value
