"""Texts become Parquet shards, in which a document is a list of sentences of tokens."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.model.compute.cores import core_count
from seqcnn.model.log import log, progress
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.pipeline.config.params import SPLITS, Segment
from seqcnn.pipeline.corpus.languages import check_language
from seqcnn.pipeline.execution.workers import Workers
from seqcnn.pipeline.words.private_shapes import shapes_for
from seqcnn.pipeline.workspace.job import Job

if TYPE_CHECKING:
    from seqcnn.model.text.segmenter import Segmenter

_TEXT_BYTES_FOR_A_WORKER = 5_000_000
"""Less compressed text than this is segmented sooner than another process starts."""
_ONE_AT_A_TIME = Lock()
"""The segmenter has state, and a Dask worker may have threads."""


@dataclass(frozen=True)
class Shard:
    name: str
    texts: Path
    row_group: int
    language: str
    settings: Segment
    checkpoints: Checkpoints
    on_cluster: bool

    def __str__(self) -> str:
        return f"shard {self.name}"


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    language, settings, runtime = params.corpus.language, params.segment, params.runtime
    if (pipeline := settings.pipeline) and Path(pipeline).exists():
        settings = replace(settings, pipeline=str(Path(pipeline).absolute()))
    checkpoints, shards, size = job.checkpoints, [], 0
    for part in SPLITS:
        texts = paths.texts_of(part).absolute()
        file = pq.ParquetFile(texts)
        if part == "train" and not pipeline:
            check_language(file.read_row_group(0)["text"], language)
        for group in range(max(1, file.num_row_groups)):  # DVC does not keep an empty folder.
            name = f"{part}/{group:06}.parquet"
            shards.append(
                Shard(name, texts, group, language, settings, checkpoints, bool(runtime.scheduler))
            )
        size += texts.stat().st_size

    missing = [shard for shard in shards if not checkpoints.find(shard.name)]
    if checkpoints.resumed:
        log.info(f"Resuming after {len(shards) - len(missing):,} of {len(shards):,} shards")
    worthwhile = len(missing) if pipeline else 1 + size // _TEXT_BYTES_FOR_A_WORKER
    workers = Workers(min(runtime.workers or core_count(), worthwhile), runtime.scheduler)
    for _ in progress(workers.map(write_shard, missing), "Segmenting", len(missing)):
        pass

    folder = job.folder(paths.shards)
    for shard in shards:
        (folder / shard.name).parent.mkdir(exist_ok=True)
        shutil.move(checkpoints.path(shard.name), folder / shard.name)
    log.info(f"{len(shards):,} shards")


def write_shard(shard: Shard) -> None:
    file = pq.ParquetFile(shard.texts)
    texts = file.read_row_group(shard.row_group)["text"].to_pylist() if file.num_row_groups else []
    may_need_torch = shard.settings.pipeline or shard.on_cluster
    with _ONE_AT_A_TIME, nullcontext() if may_need_torch else _without_torch():
        table = pa.table({"sentences": _segmenter(shard.language, shard.settings)(texts)})
    with shard.checkpoints.writing(shard.name) as path:
        # Without Arrow's own schema, other programs read the tokens as plain strings.
        pq.write_table(table, path, store_schema=False, write_statistics=False)


@contextmanager
def _without_torch() -> Iterator[None]:
    """spaCy imports torch if it can. That takes longer than all else, and the rules need none."""
    hidden = sys.modules.setdefault("torch", None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if hidden:
            del sys.modules["torch"]


@cache
def _segmenter(language: str, settings: Segment) -> Segmenter:
    from seqcnn.model.text.segmenter import (
        Segmenter,
    )  # Only workers need spaCy, which is slow to load.

    return Segmenter(language, settings.pipeline, shapes_for(settings))
