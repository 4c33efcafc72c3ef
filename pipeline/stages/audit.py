"""The train file's likely wrong labels, as a list for a spreadsheet."""

import csv
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa

from seqcnn.model.documents import Documents
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say
from seqcnn.pipeline.labelled import Labelled, classes_of, label_matrix
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.shards import read_texts
from seqcnn.pipeline.suspects import find_suspects

_MOST_SUSPECTS, _CHARACTERS_SHOWN = 2000, 1000


def run(params: Params, outputs: Outputs) -> None:
    splits = [Labelled.open(paths.labels(split)) for split in ("train", "dev")]
    splits = [split for split in splits if split.part == "train"]
    rows = np.concatenate([split.rows for split in splits])
    ids = pa.concat_arrays([split.ids for split in splits])
    labels = pa.concat_arrays([split.labels for split in splits])
    classes = classes_of(labels)
    documents = Documents.open(paths.word_ids("train")).take(rows)
    known = replace(documents, ids=documents.ids + 1)  # To a model, id 0 is the unknown word.
    suspects = find_suspects(known, label_matrix(labels, classes).toarray(), params.linear)

    listed = suspects.rows[:_MOST_SUSPECTS]
    # With a byte order mark, by which Excel knows UTF-8.
    with outputs.file(paths.SUSPECTS).open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "label", "suggested", "probability_of_label", "text"])
        for rank, (row, text) in enumerate(
            zip(listed, read_texts("train", rows[listed]), strict=True)
        ):
            cells = [
                ids[row].as_py(),
                "; ".join(labels[row].as_py()),
                "; ".join(compress(classes, suspects.suggested[rank])),
                f"{suspects.probability[rank]:.4f}",
                text[:_CHARACTERS_SHOWN],
            ]
            writer.writerow(map(_inert, cells))
    say(f"{len(listed):,} labels to look at are in {paths.SUSPECTS}")


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
