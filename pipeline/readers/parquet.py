"""Parquet."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from seqcnn.pipeline.readers.streams import open_bytes
from seqcnn.pipeline.readers.table import Place, Row, Table


def read_parquet(path: Path) -> Table:
    file = pq.ParquetFile(open_bytes(path), buffer_size=2**20, pre_buffer=False)

    def rows() -> Iterator[tuple[Place, Row]]:
        records = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
        yield from enumerate(records, 1)
        file.close(force=True)

    return Table(str(path), file.schema_arrow.names, rows(), "row")
