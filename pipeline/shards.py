"""Reading the segment stage's shards."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.dataset import dataset

from seqcnn.model.arrays import Integers
from seqcnn.model.documents import Documents
from seqcnn.model.vocabulary import Vocabulary
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import progress

_TOKENS = "sentences.list.element.list.element"


def read_shards(part: str, description: str) -> Iterator[pa.ListArray]:
    """Each shard's documents, with the tokens still dictionary-encoded, as Parquet stores them."""
    for path in progress(paths.shards(part), description):
        yield pq.ParquetFile(path, read_dictionary=[_TOKENS]).read()["sentences"].combine_chunks()


def encode_shards(part: str, vocabulary: Vocabulary) -> Documents:
    return Documents.concatenate(list(map(vocabulary.encode, read_shards(part, f"Reading {part}"))))


def read_texts(part: str, rows: Integers) -> list[str]:
    """The raw texts behind a few of the shards' documents."""
    return dataset(paths.texts(part)).take(pa.array(rows, pa.int64()))["text"].to_pylist()
