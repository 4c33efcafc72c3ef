"""One look at the whole label column, which settles what a single row leaves open."""

from collections.abc import Iterator

import polars as pl

from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus.row_labels import State

_LABELS, _STATE, _PART = pl.col("labels"), pl.col("state"), pl.col("part")
_IS_LABELLED = _STATE.eq(State.LABELLED.value)


def settle_labels(rows: pl.DataFrame, corpus: Corpus) -> tuple[pl.DataFrame, list[str]]:
    """The rows and notes for the user. Train's rows with no label become unlabelled text."""
    notes = []
    if corpus.merge_rows:
        rows = _merged(rows)
        notes.append(
            f"Rows merged into an earlier one of their text: {rows['part'].null_count():,}"
        )
    train = rows.filter(part="train")
    has_several = (train.filter(_IS_LABELLED)["labels"].list.len() > 1).any()
    none_applies = corpus.empty_label == "none" or (corpus.empty_label == "auto" and has_several)
    is_empty = _STATE.eq(State.EMPTY.value)
    if corpus.empty_label == "auto" and (count := len(train.filter(is_empty))):
        notes.append(_note_on_empty(count, none_applies))
    rows = rows.with_columns(_labelled_where(is_empty & none_applies))

    if len(named := train["labels"].explode().unique()) == 1:
        is_against = _STATE.eq(State.REJECTED.value) | (_IS_LABELLED & (_LABELS.list.len() == 0))
        opposite = pl.when(is_against).then(pl.lit([f"not {named[0]}"])).otherwise(_LABELS)
        rows = rows.with_columns(_labelled_where(is_against), labels=opposite)
    notes += _notes_on_unlabelled(rows.filter(~_IS_LABELLED, _PART.is_not_null()))
    moved = pl.when(_IS_LABELLED).then(_PART).when(_PART == "train").then(pl.lit("unlabeled"))
    return rows.with_columns(part=moved, labels=pl.when(_IS_LABELLED).then(_LABELS)), notes


def _labelled_where(condition: pl.Expr) -> pl.Expr:
    return pl.when(condition).then(pl.lit(State.LABELLED.value)).otherwise(_STATE).alias("state")


def _merged(rows: pl.DataFrame) -> pl.DataFrame:
    """The first labelled row of each text gets all of its labels. The others are left out."""
    keys = "part", "digest", "state"
    together = rows.group_by(keys).agg(together=_LABELS.explode().unique().sort())
    rows = rows.join(together, keys, "left", maintain_order="left")
    is_kept = pl.struct(keys).is_first_distinct()
    return rows.with_columns(labels="together", part=pl.when(is_kept).then(_PART)).drop("together")


def _note_on_empty(count: int, none_applies: bool) -> str:
    meant, other = ("that no label applies", "not labelled yet")[:: 1 if none_applies else -1]
    return (
        f"In {count:,} rows, an empty list of labels is taken to mean {meant}. If it means {other},"
        f" set corpus.empty_label to {'unlabeled' if none_applies else 'none'}."
    )


def _notes_on_unlabelled(rows: pl.DataFrame) -> Iterator[str]:
    for part, state, count in rows.group_by("part", "state").len().sort("part", "state").rows():
        fate = "which serve as unlabelled text" if part == "train" else "left out"
        yield f"Rows of {part} with {state}, {fate}: {count:,}"
