"""Parquet."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from seqcnn.pipeline.corpus.readers.damage import ANY, guarded, reporting_damage
from seqcnn.pipeline.corpus.readers.streams import open_bytes
from seqcnn.pipeline.corpus.readers.table import Place, Row, Table


def read_parquet(path: Path) -> Table:
    options = {"buffer_size": 2**20, "pre_buffer": False, "page_checksum_verification": True}
    with reporting_damage(path, ANY):
        file = pq.ParquetFile(open_bytes(path), **options)
        columns = file.schema_arrow.names

    def rows() -> Iterator[tuple[Place, Row]]:
        records, number = (row for batch in file.iter_batches(1024) for row in batch.to_pylist()), 0
        for number, row in enumerate(records, 1):
            yield number, row
        if number != file.metadata.num_rows:
            raise EOFError(f"it states {file.metadata.num_rows:,} rows, and has {number:,}")
        file.close(force=True)

    return Table(str(path), columns, guarded(path, rows(), ANY), "row")
