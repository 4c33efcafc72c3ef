"""The labels of each split, which are stored apart from the texts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from seqcnn.model.arrays import Flags, Integers, offsets_of


@dataclass(frozen=True)
class Labelled:
    """Some `rows` of one `part` of the texts, with their ids and labels."""

    part: str
    rows: Integers
    ids: pa.Array
    labels: pa.ListArray
    files: pa.Array
    """The key in `corpus.files` of each one's file."""
    links: Integers
    """The same number for the train file's documents that share a text or a group."""
    is_copy: Flags
    """Whether a test document's text is in train too."""

    def __len__(self) -> int:
        return len(self.rows)

    def targets(self, classes: list[str]) -> Flags:
        """[documents, classes]"""
        return label_matrix(self.labels, classes).toarray()

    def save(self, path: Path) -> None:
        columns = {"row": self.rows, "id": self.ids, "labels": self.labels}
        columns |= {"file": self.files, "link": self.links, "is_copy": self.is_copy}
        pq.write_table(pa.table(columns, metadata={"part": self.part}), path)

    @classmethod
    def open(cls, path: Path) -> Self:
        table = pq.read_table(path)
        rows, ids, labels, files, links, is_copy = (
            column.combine_chunks() for column in table.columns
        )
        part = table.schema.metadata[b"part"].decode()
        return cls(part, rows.to_numpy(), ids, labels, files, links.to_numpy(), np.asarray(is_copy))


def classes_of(labels: pa.ListArray) -> list[str]:
    return sorted(labels.flatten().unique().to_pylist())


def label_matrix(labels: pa.ListArray, classes: list[str]) -> csr_array:
    """[documents, classes], true where a document has the class. Other labels are left out."""
    columns = pc.index_in(labels.flatten(), pa.array(classes, pa.string())).fill_null(len(classes))
    offsets = offsets_of(labels.value_lengths().to_numpy())
    entries = np.ones(len(columns), bool), columns.to_numpy(), offsets
    matrix = csr_array(entries, shape=(len(labels), len(classes) + 1))[:, :-1]
    matrix.sum_duplicates()
    return matrix
