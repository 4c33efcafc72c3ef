"""The train file's likely wrong labels, as a list for a spreadsheet."""

import csv
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa

from seqcnn.model.devices import use_threads
from seqcnn.model.documents import Documents
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say
from seqcnn.pipeline.labelled import Labelled, classes_of, label_matrix
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.shards import read_texts
from seqcnn.pipeline.spreadsheets import inert
from seqcnn.pipeline.suspects import find_suspects

_MOST_SUSPECTS, _CHARACTERS_SHOWN = 2000, 1000


def run(params: Params, outputs: Outputs) -> None:
    use_threads(params.runtime.workers)
    splits = [Labelled.open(paths.labels(split)) for split in ("train", "dev")]
    splits = [split for split in splits if split.part == "train"]
    rows = np.concatenate([split.rows for split in splits])
    ids = pa.concat_arrays([split.ids for split in splits])
    labels = pa.concat_arrays([split.labels for split in splits])
    classes = classes_of(labels)
    documents = Documents.open(paths.word_ids("train")).take(rows)
    known = replace(documents, ids=documents.ids + 1)  # To a model, id 0 is the unknown word.
    targets, links = (
        label_matrix(labels, classes).toarray(),
        np.concatenate([s.links for s in splits]),
    )
    suspects = find_suspects(known, targets, links, params.linear)

    listed = suspects.rows[:_MOST_SUSPECTS]
    columns = [
        ids.take(listed).to_pylist(),
        ["; ".join(own) for own in labels.take(listed).to_pylist()],
        ["; ".join(compress(classes, own)) for own in suspects.suggested[:_MOST_SUSPECTS]],
        [f"{own:.4f}" for own in suspects.probability[:_MOST_SUSPECTS]],
        [text[:_CHARACTERS_SHOWN] for text in read_texts("train", rows[listed])],
    ]
    cells = (inert(pa.array(column, pa.string())).to_pylist() for column in columns)
    # With a byte order mark, by which Excel knows UTF-8.
    with outputs.file(paths.SUSPECTS).open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "label", "suggested", "probability_of_label", "text"])
        writer.writerows(zip(*cells, strict=True))
    if len(listed):
        estimate = f"About {suspects.estimate:,} of {len(rows):,} labels are wrong"
        say(f"{estimate}. {paths.SUSPECTS} lists the {len(listed):,} that most likely are.")
    else:
        say("No label stands out as wrong")
