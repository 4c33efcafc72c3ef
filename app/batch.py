"""`seqcnn predict`: one row out for each row in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from seqcnn import InputError, load
from seqcnn.model.cores import core_count
from seqcnn.pipeline import params_file, paths
from seqcnn.pipeline.fingerprints import files_in, source_fingerprint
from seqcnn.pipeline.params import Runtime
from seqcnn.pipeline.workers import Workers
from seqcnn.sources import Source

if TYPE_CHECKING:
    from seqcnn.model.classifier import Classifier

_BYTES_FOR_A_WORKER = 10_000_000
"""A smaller input is done sooner than another process loads the classifier."""
_MOST_WORKERS = 8
"""Each holds the classifier, so further cores become their threads."""


@dataclass(frozen=True)
class _Job:
    model: Path
    fingerprint: str
    threads: int | None
    number: int
    block: Source

    def __str__(self) -> str:
        return f"block {self.number} of the input"


def choose_workers(source: Path, scheduler: str | None) -> Workers:
    """In a workspace, its `runtime` applies."""
    in_workspace = params_file.PARAMS_FILE.is_file() and paths.FINGERPRINTS.is_dir()
    runtime = params_file.load().runtime if in_workspace else Runtime()
    worthwhile = 1 + sum(file.stat().st_size for file in files_in(source)) // _BYTES_FOR_A_WORKER
    count = min(runtime.workers or core_count(), worthwhile, _MOST_WORKERS)
    return Workers(count, scheduler or runtime.scheduler)


def predict_blocks(model: Path, blocks: Iterator[Source], workers: Workers) -> Iterator[pa.Table]:
    threads = None if workers.scheduler else max(1, core_count() // workers.count)
    saved = model.absolute(), source_fingerprint(str(model))
    return workers.map(_predict, (_Job(*saved, threads, *block) for block in enumerate(blocks, 1)))


def _predict(job: _Job) -> pa.Table:
    result = predictions_table(_load(job.model, job.fingerprint, job.threads), job.block.texts)
    result = result.add_column(0, "id", _strings(job.block.ids))
    for name, cells in job.block.kept.items():
        name = f"input_{name}" if name in result.column_names else name
        result = result.append_column(name, _strings(cells))
    return result


@lru_cache(1)
def _load(model: Path, fingerprint: str, threads: int | None) -> Classifier:
    from seqcnn.model.devices import use_threads  # Only workers need torch, which is slow to load.

    use_threads(threads)
    classifier = load(model)
    if source_fingerprint(str(model)) != fingerprint:
        raise InputError(f"{model} changed while it was in use. Run again once it is trained.")
    return classifier


def predictions_table(classifier: Classifier, texts: list[str]) -> pa.Table:
    predictions, empty = classifier.classify(texts)
    names = classifier.name(predictions.given)
    if classifier.multilabel:
        labels = {"labels": pa.array(names, pa.list_(pa.string()))}
    else:
        labels = {"label": pa.array(names, pa.string())}
    by_class = zip(classifier.classes, predictions.probabilities.T, strict=True)
    return pa.table(
        labels
        | {"confidence": predictions.confidence, "empty": empty}
        | {f"p_{name}": values for name, values in by_class}
    )


def _strings(cells: list[str]) -> pa.Array:
    return pa.array(cells, pa.string())
