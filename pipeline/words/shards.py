"""Reading the texts, and the shards that the segment stage makes of them."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.dataset import dataset

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.log import progress
from seqcnn.model.text.documents import Documents
from seqcnn.model.text.vocabulary import Vocabulary
from seqcnn.pipeline.workspace.paths import Paths

_TOKENS = "sentences.list.element.list.element"


def read_shards(paths: Paths, part: str) -> Iterator[pa.ListArray]:
    """Each shard's documents, with the tokens still dictionary-encoded, as Parquet stores them."""
    for path in progress(sorted((paths.shards / part).glob("*.parquet")), f"Reading {part}"):
        yield pq.ParquetFile(path, read_dictionary=[_TOKENS]).read()["sentences"].combine_chunks()


def encode_shards(paths: Paths, part: str, vocabulary: Vocabulary) -> Documents:
    return Documents.concatenate(list(map(vocabulary.encode, read_shards(paths, part))))


def read_texts(paths: Paths, part: str, rows: Integers, first: int = 0) -> list[str]:
    """The raw texts behind some of the shards' documents. The rows count from `first`."""
    texts = dataset(paths.texts_of(part)).take(pa.array(first + rows, pa.int64()))
    return texts["text"].to_pylist()
