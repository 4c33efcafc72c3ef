"""Which documents are train, dev and test, and what their classes are."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seqcnn.model.arrays import Flags, offsets_of
from seqcnn.model.errors import InputError
from seqcnn.pipeline.holdout import Strata
from seqcnn.pipeline.labelled import Labelled, classes_of, label_matrix
from seqcnn.pipeline.labels import common_spellings, fold, likely_separator
from seqcnn.pipeline.params import SPLITS, Corpus, Split
from seqcnn.pipeline.readers.table import listing

_KEPT_APART = {"dev": ("test", "train"), "unlabeled": ("test", "dev", "train")}
"""The parts whose texts a file may not share, or a score on dev or test would flatter."""


class Rows(NamedTuple):
    """Some rows of one of the ingested tables."""

    table: str
    chosen: Flags


@dataclass(frozen=True)
class Division:
    parts: dict[str, Rows]
    """Of the texts. Dev's stay among train's if they came from there."""
    labelled: dict[str, Labelled]
    notes: list[str]


def divide(tables: dict[str, pa.Table], settings: Split, corpus: Corpus) -> Division:
    """`tables` has the ingested rows of each split that the user gave."""
    labels = _respell({s: table["labels"] for s, table in tables.items() if s != "unlabeled"})
    classes = classes_of(labels["train"])
    notes = _check_classes(labels, classes, corpus)
    digests = dict.fromkeys(SPLITS, np.empty(0, np.uint64))
    digests |= {split: table["digest"].to_numpy() for split, table in tables.items()}
    groups = tables["train"]["group"].combine_chunks()
    numbered = pc.if_else(pc.equal(groups, ""), -1, groups.dictionary_encode().indices)
    strata = Strata.of(
        digests["train"], numbered.to_numpy(), label_matrix(labels["train"], classes)
    )

    parts = {split: Rows(split, np.ones(len(digests[split]), bool)) for split in SPLITS}
    if settings.balance:
        parts["train"] = Rows("train", kept := strata.balance(settings))
        notes.append(f"Documents of the larger classes, left out for balance: {(~kept).sum():,}")
    if "test" not in tables:
        held = strata.hold_out("test", parts["train"].chosen, settings)
        parts |= {
            "train": Rows("train", parts["train"].chosen & ~held),
            "test": Rows("train", held),
        }

    def among(split: str, other: str) -> Flags:
        """For each row of the one's table, whether the other part has its text."""
        table, chosen = parts[other]
        return np.isin(digests[parts[split].table], digests[table][chosen])

    for split, others in _KEPT_APART.items():
        for other in others:
            if (copies := parts[split].chosen & among(split, other)).any():
                parts[split] = Rows(split, parts[split].chosen & ~copies)
                notes.append(
                    f"Texts of the {split} file that {other} has too, left out: {copies.sum():,}"
                )
    splits = {split: parts[split] for split in ("train", "dev", "test")}
    if not parts["dev"].chosen.any():
        held = strata.hold_out("dev", parts["train"].chosen, settings)
        splits |= {
            "train": Rows("train", parts["train"].chosen & ~held),
            "dev": Rows("train", held),
        }
    in_train = among("test", "train")
    if seen := in_train[parts["test"].chosen].sum():
        notes.append(f"Test texts that are in train too, which flatters: {seen:,}")

    labelled = {}
    for split, (table, chosen) in splits.items():
        part = table if split == "dev" else split
        ids, files = (
            tables[table][name].filter(chosen).combine_chunks() for name in ("id", "file")
        )
        rows = np.flatnonzero(chosen[parts[part].chosen])
        links = strata.links[chosen] if table == "train" else np.full(len(rows), -1)
        is_copy = in_train[chosen] if split == "test" else np.zeros(len(rows), bool)
        labelled[split] = Labelled(
            part, rows, ids, labels[table].filter(chosen), files, links, is_copy
        )
    return Division(parts, labelled, notes)


def _respell(columns: dict[str, pa.ChunkedArray]) -> dict[str, pa.ListArray]:
    """Every split's labels, in train's commonest spelling of each."""
    counted = columns["train"].combine_chunks().flatten().value_counts().to_pylist()
    spellings = common_spellings(Counter({row["values"]: row["counts"] for row in counted}))
    names = {fold(spelling): name for spelling, name in spellings.items()}

    def respell(labels: pa.ListArray) -> pa.ListArray:
        flat = labels.flatten().dictionary_encode()
        typed = flat.dictionary.to_pylist()
        spelled = pa.array([names.get(fold(name), name.strip()) for name in typed], pa.string())
        offsets = offsets_of(labels.value_lengths().to_numpy())
        return pa.ListArray.from_arrays(offsets, spelled.take(flat.indices))

    return {split: respell(column.combine_chunks()) for split, column in columns.items()}


def _check_classes(
    labels: dict[str, pa.ListArray], classes: list[str], corpus: Corpus
) -> list[str]:
    if len(classes) < 2:
        raise InputError(
            f'The train file has only one class in "{corpus.label_column}" ({listing(classes)}), '
            "and a classifier needs two or more. Check corpus.label_column in params.yaml."
        )
    notes = []
    if corpus.label_separator is None and (separator := likely_separator(set(classes))):
        raise InputError(
            f'The labels in "{corpus.label_column}" look like lists '
            f"({listing((c for c in classes if separator in c), 3)}). Set corpus.label_separator "
            f'in params.yaml to "{separator}", or to "" if each is one class.'
        )
    for split in sorted(labels.keys() - {"train"}):
        flat = labels[split].flatten()
        unknown = flat.filter(pc.invert(pc.is_in(flat, pa.array(classes))))
        names = listing(unknown.unique().to_pylist(), 8)
        if 2 * len(unknown) > len(flat):
            raise InputError(
                f"Most labels of the {split} file ({names}) are not among train's "
                f"({listing(classes, 8)}). Rename them with corpus.labels in params.yaml."
            )
        if len(unknown):
            notes.append(
                f"{len(unknown):,} {split} labels are not in train, so count as errors: {names}"
            )
    return notes
