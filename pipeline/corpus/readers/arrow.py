"""Parquet, and Arrow's own files, in which Hugging Face datasets saves a data set."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from seqcnn.pipeline.corpus.readers.damage import ANY, guarded, reporting_damage
from seqcnn.pipeline.corpus.readers.streams import open_bytes
from seqcnn.pipeline.corpus.readers.table import Rows, Table

SIGNATURES = _PARQUET, _FILE, _STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
_ROWS_AT_ONCE = 1024

type Batches = Iterator[pa.RecordBatch]


def read_arrow(path: Path, signature: bytes) -> Table:
    with reporting_damage(path, ANY):
        schema, batches = (
            _parquet(path) if signature.startswith(_PARQUET) else _ipc(path, signature)
        )
        classes = _class_names(schema)

    def rows() -> Rows:
        wanted = pa.schema(field.with_type(_in_microseconds(field.type)) for field in schema)
        cast = batches if wanted == schema else (own.cast(wanted, safe=False) for own in batches)
        for number, row in enumerate((row for batch in cast for row in batch.to_pylist()), 1):
            for column, names in classes.items():
                row[column] = _named(row[column], names)
            yield number, row

    paths = [path for field in schema for path in _paths(field.name, field.type)]
    return Table(str(path), schema.names, guarded(path, rows(), ANY), "row", paths, [*classes])


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Hugging Face datasets stores a class as a number, and the names in the schema."""
    stored = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    classes = {}
    for column, feature in stored.get("info", {}).get("features", {}).items():
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if column in schema.names and "_type" in feature and feature["_type"] == "ClassLabel":
            classes[column] = feature["names"]
    return classes


def _named(cell: Any, names: list[str]) -> Any:
    """-1 stands for no label."""
    if isinstance(cell, list):
        return [_named(own, names) for own in cell]
    if isinstance(cell, int) and cell < len(names):
        return names[cell] if cell >= 0 else None
    return cell


def _parquet(path: Path) -> tuple[pa.Schema, Batches]:
    options = {"buffer_size": 2**20, "pre_buffer": False, "page_checksum_verification": True}
    file = pq.ParquetFile(open_bytes(path), **options)

    def batches() -> Batches:
        count = 0
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            count += len(batch)
            yield batch
        if count != file.metadata.num_rows:
            raise EOFError(f"it states {file.metadata.num_rows:,} rows, and has {count:,}")
        file.close(force=True)

    return file.schema_arrow, batches()


def _ipc(path: Path, signature: bytes) -> tuple[pa.Schema, Batches]:
    source = open_bytes(path)
    file = (pa.ipc.open_file if signature == _FILE else pa.ipc.open_stream)(source)

    def batches() -> Batches:
        whole = map(file.get_batch, range(file.num_record_batches)) if signature == _FILE else file
        with source:
            for batch in whole:
                batch.validate(full=True)  # Arrow trusts a file's offsets, and would crash.
                yield from (
                    batch[n : n + _ROWS_AT_ONCE] for n in range(0, len(batch), _ROWS_AT_ONCE)
                )

    return file.schema, batches()


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    """Python's times have no nanoseconds."""
    match kind:
        case pa.TimestampType(unit="ns"):
            return pa.timestamp("us", kind.tz)
        case pa.Time64Type(unit="ns"):
            return pa.time64("us")
        case pa.DurationType(unit="ns"):
            return pa.duration("us")
        case pa.StructType():
            return pa.struct(field.with_type(_in_microseconds(field.type)) for field in kind)
        case pa.ListType() | pa.LargeListType():
            inner = _in_microseconds(kind.value_type)
            return kind if inner == kind.value_type else pa.large_list(inner)
    return kind


def _paths(above: str, kind: pa.DataType) -> Iterator[str]:
    if isinstance(kind, pa.ListType | pa.LargeListType):
        yield from _paths(above, kind.value_type)
    elif isinstance(kind, pa.StructType):
        for field in kind:
            yield (path := f"{above}.{field.name}")
            yield from _paths(path, field.type)
