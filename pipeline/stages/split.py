"""The ingested files become train, dev, test and unlabelled text.

Texts and labels go to outputs of their own, so that a corrected label leaves the texts, and with
them GloVe, as they were.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.model.files import read_json, write_json
from seqcnn.model.log import log, progress
from seqcnn.model.task import Task
from seqcnn.pipeline.config.params import SPLITS, split_of
from seqcnn.pipeline.corpus.account import describe
from seqcnn.pipeline.corpus.classes import check_unknown_labels, decide_task
from seqcnn.pipeline.corpus.ingestion import DOCUMENTS
from seqcnn.pipeline.corpus.splitting import assign_splits
from seqcnn.pipeline.workspace.job import Job
from seqcnn.pipeline.workspace.paths import Paths

_SHARD_BYTES = 4_200_000


def run(job: Job) -> None:
    paths, corpus = job.paths, job.params.corpus
    rows, task, notes = decide_task(read_rows(paths, corpus.files), corpus)
    lines = write_splits(job, rows, task, notes)
    accounts = (read_json(paths.ingested / key / "account.json") for key in corpus.files)
    described = [line for account in accounts for line in describe(account)]
    job.file(paths.account).write_text("\n".join([*described, *lines, ""]), "utf-8")


def read_rows(paths: Paths, keys: Iterable[str]) -> pl.DataFrame:
    """All but their texts, with each one's `file`, its `index` there, and its `part`."""
    return pl.concat(
        pl.scan_parquet(paths.ingested / key / DOCUMENTS, glob=False)
        .drop("text", "place")
        .with_row_index()
        .with_columns(file=pl.lit(key), part=pl.lit(split_of(key)))
        for key in sorted(keys, key=lambda key: (SPLITS.index(split_of(key)), key))
    ).collect()


def write_splits(job: Job, rows: pl.DataFrame, task: Task, said: Iterable[str] = ()) -> list[str]:
    """Returns lines for the account."""
    paths, sizes, unknown = job.paths, [], list(check_unknown_labels(rows, task))
    rows, notes = assign_splits(rows, task, job.params.split)
    texts, labels = job.folder(paths.texts), job.folder(paths.labels)
    for part in progress(SPLITS, "Splitting"):
        _write_texts(_read_texts(paths, rows, part), texts / paths.texts_of(part).name)
    for split in ("train", "dev", "test"):
        own = rows.filter(split=split).drop("index", "digest", "state", "group", "stratum", "split")
        own.write_parquet(labels / paths.labels_of(split).name)
        sizes.append(f"{len(own):,} {split}")
    write_json(labels / paths.task.name, asdict(task))
    lines = [f"Documents: {', '.join(sizes)}", *said, *unknown, *notes]
    log.info("\n".join(lines))
    return lines


def _read_texts(paths: Paths, rows: pl.DataFrame, part: str) -> Iterator[pa.Array]:
    for key in rows.filter(part=part)["file"].unique(maintain_order=True):
        chosen = rows.filter(file=key).sort("index")["part"].eq_missing(part).to_numpy()
        file = pq.ParquetFile(paths.ingested / key / DOCUMENTS)
        for group in range(file.num_row_groups):
            texts = file.read_row_group(group, ["text"])["text"].combine_chunks()
            yield texts.filter(chosen[: len(texts)])
            chosen = chosen[len(texts) :]


def _write_texts(blocks: Iterator[pa.Array], path: Path) -> None:
    """A row group for each shard to be."""
    schema = pa.schema({"text": pa.string()})
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as file:
        for texts in filter(len, blocks):
            shards = math.ceil(texts.nbytes / _SHARD_BYTES)
            file.write_table(pa.table([texts], schema), math.ceil(len(texts) / shards))
