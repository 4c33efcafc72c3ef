"""The ingested files become train, dev, test and unlabelled text.

Texts and labels go to outputs of their own, so that a corrected label leaves the texts, and with
them GloVe, as they were.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.model.arrays import Flags
from seqcnn.model.files import read_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.account import describe
from seqcnn.pipeline.console import progress, say
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import SPLITS, Params, split_of
from seqcnn.pipeline.splitting import divide

_SHARD_BYTES = 4_200_000


def run(params: Params, outputs: Outputs) -> None:
    keys = {s: sorted(key for key in params.corpus.files if split_of(key) == s) for s in SPLITS}
    tables = {s: pa.concat_tables(map(_read_rows, own)) for s, own in keys.items() if own}
    division = divide(tables, params.split, params.corpus)

    texts, labels = outputs.folder(paths.TEXTS), outputs.folder(paths.LABELS)
    for part, (source, chosen) in progress(division.parts.items(), "Splitting"):
        _write_texts(_read_texts(keys[source], chosen), texts / paths.texts(part).name)
    for split, labelled in division.labelled.items():
        labelled.save(labels / paths.labels(split).name)
    sizes = ", ".join(f"{len(found):,} {split}" for split, found in division.labelled.items())
    lines = [f"Documents: {sizes}", *division.notes]
    say("\n".join(lines))
    accounts = (read_json(paths.INGESTED / key / "account.json") for key in params.corpus.files)
    described = [line for account in accounts for line in describe(account)]
    outputs.file(paths.ACCOUNT).write_text("\n".join([*described, *lines, ""]), "utf-8")


def _documents(key: str) -> pq.ParquetFile:
    return pq.ParquetFile(paths.INGESTED / key / "documents.parquet")


def _read_rows(key: str) -> pa.Table:
    """All but their texts."""
    rows = _documents(key).read(["id", "digest", "labels", "group"])
    return rows.append_column("file", pa.repeat(key, len(rows)))


def _read_texts(keys: list[str], chosen: Flags) -> Iterator[pa.Array]:
    start = 0
    for file in map(_documents, keys):
        for group in range(file.num_row_groups):
            texts = file.read_row_group(group, ["text"])["text"].combine_chunks()
            yield texts.filter(chosen[start : start + len(texts)])
            start += len(texts)


def _write_texts(blocks: Iterator[pa.Array], path: Path) -> None:
    """A row group for each shard to be."""
    schema = pa.schema({"text": pa.string()})
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as file:
        for texts in filter(len, blocks):
            shards = math.ceil(texts.nbytes / _SHARD_BYTES)
            file.write_table(pa.table([texts], schema), math.ceil(len(texts) / shards))
