"""Texts become Parquet shards, in which a document is a list of sentences of tokens."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.pipeline import paths
from seqcnn.pipeline.console import progress, say
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import SPLITS, Params
from seqcnn.pipeline.scripts import check_language
from seqcnn.pipeline.workers import in_processes, worker_count

if TYPE_CHECKING:
    from seqcnn.model.segmenter import Segmenter

_TEXT_BYTES_FOR_A_WORKER = 5_000_000
"""Less compressed text than this is segmented sooner than another process starts."""


@dataclass(frozen=True)
class Shard:
    texts: Path
    row_group: int
    target: Path
    language: str
    pipeline: str | None

    def __str__(self) -> str:
        return f"shard {self.target.parent.name}/{self.target.name}"


def run(params: Params, outputs: Outputs) -> None:
    language, pipeline = params.corpus.language, params.segment.pipeline
    folder, shards, size = outputs.folder(paths.SHARDS), [], 0
    for part in SPLITS:
        (folder / part).mkdir()
        texts = paths.texts(part)
        file = pq.ParquetFile(texts)
        if part == "train" and not pipeline:
            check_language(file.read_row_group(0)["text"], language)
        for group in range(max(1, file.num_row_groups)):  # DVC does not keep an empty folder.
            shards.append(
                Shard(texts, group, folder / part / f"{group:06}.parquet", language, pipeline)
            )
        size += texts.stat().st_size

    workers = worker_count(params.runtime)
    if not pipeline:
        workers = min(workers, 1 + size // _TEXT_BYTES_FOR_A_WORKER)
    words = sum(progress(in_processes(write_shard, shards, workers), "Segmenting", len(shards)))
    say(f"{words:,} tokens in {len(shards):,} shards")


def write_shard(shard: Shard) -> int:
    """Returns the number of tokens."""
    file = pq.ParquetFile(shard.texts)
    texts = file.read_row_group(shard.row_group)["text"].to_pylist() if file.num_row_groups else []
    documents = _segmenter(shard.language, shard.pipeline)(texts)
    # Without Arrow's own schema, other programs read the tokens as plain strings.
    pq.write_table(
        pa.table({"sentences": documents}), shard.target, store_schema=False, write_statistics=False
    )
    return len(documents.values.values)


@cache
def _segmenter(language: str, pipeline: str | None) -> "Segmenter":
    from seqcnn.model.segmenter import Segmenter  # Only workers need spaCy, which is slow to load.

    return Segmenter(language, pipeline)
