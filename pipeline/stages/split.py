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
from seqcnn.pipeline.config.params import FILE_KINDS, split_of
from seqcnn.pipeline.corpus.account import describe
from seqcnn.pipeline.corpus.classes import check_unknown_labels, decide_task, task_after_splitting
from seqcnn.pipeline.corpus.ingestion import DOCUMENTS
from seqcnn.pipeline.corpus.sheets import apply_sheets
from seqcnn.pipeline.corpus.splitting import assign_others, hold_out_test
from seqcnn.pipeline.corpus.times import read_times
from seqcnn.pipeline.workspace.job import Job
from seqcnn.pipeline.workspace.paths import Paths

_SHARD_BYTES = 4_200_000
_KEPT = "id", "labels", "file", "part", "link", "row", "is_copy"


def run(job: Job) -> None:
    paths, corpus = job.paths, job.params.corpus
    accounts = {key: read_json(paths.ingested / key / "account.json") for key in corpus.files}
    kinds = {key: own["sheet"] for key, own in accounts.items() if own["sheet"]}
    if all(key in kinds for key in corpus.files if split_of(key) == "train"):
        kinds = {}
    ordinary = sorted(corpus.files.keys() - kinds, key=lambda k: (FILE_KINDS.index(split_of(k)), k))
    rows = read_rows(paths, [*ordinary, *kinds])
    rows = rows.with_columns(
        sheet=pl.col("file").replace_strict(kinds, default=None, return_dtype=pl.String)
    )
    is_sheet = pl.col("sheet").is_not_null()
    settled, task, notes = decide_task(rows.filter(~is_sheet), corpus)
    lines = write_splits(job, settled, task, rows.filter(is_sheet), notes)
    described = [line for account in accounts.values() for line in describe(account)]
    job.file(paths.account).write_text("\n".join([*described, *lines, ""]), "utf-8")


def read_rows(paths: Paths, keys: Iterable[str]) -> pl.DataFrame:
    """All but their texts, with each one's `file`, its `index` there, and its `part`."""
    return pl.concat(
        pl.scan_parquet(paths.ingested / key / DOCUMENTS, glob=False)
        .drop("text")
        .with_row_index()
        .with_columns(file=pl.lit(key), part=pl.lit(split_of(key)))
        for key in keys
    ).collect()


def write_splits(
    job: Job, rows: pl.DataFrame, task: Task, sheets: pl.DataFrame, said: Iterable[str] = ()
) -> list[str]:
    """Returns lines for the account. Test is held out before `sheets` count, so it never moves."""
    paths, settings, sizes = job.paths, job.params.split, []
    rows, on_test = hold_out_test(_with_times(rows, job), task, settings)
    rows, on_sheets = apply_sheets(rows, sheets, task)
    task = task_after_splitting(rows, task, settings)
    rows, on_others = assign_others(rows, task, settings)
    notes = *said, *on_sheets, *check_unknown_labels(rows, task), *on_test, *on_others
    texts, labels = job.folder(paths.texts), job.folder(paths.labels)
    for part in progress(FILE_KINDS, "Splitting"):
        _write_texts(_read_texts(paths, rows, part), texts / paths.texts_of(part).name)
    for split in ("train", "dev", "test"):
        own = rows.filter(split=split).select(_KEPT)
        own.write_parquet(labels / paths.labels_of(split).name)
        sizes.append(f"{len(own):,} {split}")
    write_json(labels / paths.task.name, asdict(task))
    lines = [f"Documents: {', '.join(sizes)}", *notes]
    log.info("\n".join(lines))
    return lines


def _with_times(rows: pl.DataFrame, job: Job) -> pl.DataFrame:
    def where(row: int) -> str:
        return f"{job.params.corpus.files[rows['file'][row]]}, row {rows['place'][row]},"

    cells = rows.select(pl.when(part="train").then("time").otherwise(pl.lit(""))).to_series()
    times = read_times(cells, job.params.split.date_order, where, "split.date_order")
    return rows.with_columns(time=times)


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
