"""`seqcnn predict`: one row out for each row in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from seqcnn import load
from seqcnn.commands.sources import Source
from seqcnn.model.compute.cores import core_count
from seqcnn.model.errors import InputError
from seqcnn.model.routing import Answers
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.config.params import Runtime
from seqcnn.pipeline.execution.workers import Workers
from seqcnn.pipeline.workspace.fingerprints import files_in, source_fingerprint
from seqcnn.pipeline.workspace.paths import Paths

if TYPE_CHECKING:
    from seqcnn.model.classifier import Classifier

_BYTES_FOR_A_WORKER = 10_000_000
"""A smaller input is done sooner than another process loads the classifier."""
_MOST_WORKERS = 8
"""Each holds the classifier, so further cores become their threads."""


@dataclass(frozen=True)
class _Block:
    model: Path
    fingerprint: str
    threads: int | None
    number: int
    texts: list[str]

    def __str__(self) -> str:
        return f"block {self.number} of the input"


def predict_blocks(
    model: Path, source: Path, blocks: Iterator[Source], scheduler: str | None
) -> Iterator[pl.DataFrame]:
    """In a workspace, its `runtime` applies."""
    in_workspace = params_file.PARAMS_FILE.is_file() and Paths().fingerprints.is_dir()
    runtime = params_file.load().runtime if in_workspace else Runtime()
    worthwhile = 1 + sum(file.stat().st_size for file in files_in(source)) // _BYTES_FOR_A_WORKER
    count = min(runtime.workers or core_count(), worthwhile, _MOST_WORKERS)
    workers = Workers(count, scheduler or runtime.scheduler)
    threads = None if workers.scheduler else max(1, core_count() // count)
    saved, (ahead, behind) = (model.absolute(), source_fingerprint(str(model))), tee(blocks)
    jobs = (_Block(*saved, threads, number, own.texts) for number, own in enumerate(ahead, 1))
    return (_rows(found, next(behind)) for found in workers.map(_classify, jobs))


def _classify(block: _Block) -> Answers:
    return _load(block.model, block.fingerprint, block.threads).classify(block.texts)


@lru_cache(1)
def _load(model: Path, fingerprint: str, threads: int | None) -> Classifier:
    from seqcnn.model.compute.devices import use_threads  # Only workers need torch.

    use_threads(threads)
    classifier = load(model)
    if source_fingerprint(str(model)) != fingerprint:
        raise InputError(f"{model} changed while it was in use. Run again once it is trained.")
    return classifier


def _rows(found: Answers, source: Source) -> pl.DataFrame:
    name, kind = ("labels", pl.List(pl.String)) if found.task.multilabel else ("label", pl.String)
    columns: dict[str, Any] = {
        "id": pl.Series(source.ids, dtype=pl.String),
        name: pl.Series(found.labels.tolist(), dtype=kind),
        "confidence": found.confidence,
        "empty": found.empty,
        **{f"p_{own}": p for own, p in zip(found.task.classes, found.probabilities.T, strict=True)},
    }
    for name, cells in source.kept.items():
        while name in columns or name == "needs_review":
            name = f"input_{name}"
        columns[name] = pl.Series(cells, dtype=pl.String)
    return pl.DataFrame(columns | {"needs_review": found.needs_review})
