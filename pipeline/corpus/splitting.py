"""Which documents are train, dev and test."""

import numpy as np
import polars as pl

from seqcnn.model.task import Task
from seqcnn.pipeline.config.params import Split
from seqcnn.pipeline.corpus.holdout import balanced, hold_out, with_strata

_KEPT_APART = {"dev": ("test", "train"), "unlabeled": ("test", "dev", "train")}
"""The parts whose texts a file may not share, or a score on dev or test would flatter."""


def assign_splits(
    rows: pl.DataFrame, task: Task, settings: Split
) -> tuple[pl.DataFrame, list[str]]:
    """All the ingested rows, with train's first, and notes for the user. The rows have:

    - `part`: among which texts the row's stands, or null if it is left out, and `row`: where;
    - `split`: the same, but dev's texts stay among train's if they came from there;
    - `is_copy`: whether train's texts hold this one.
    """
    own, notes = with_strata(rows.filter(part="train"), task.classes), []
    rows = pl.concat([own, rows.filter(pl.col("part").ne_missing("train"))], how="diagonal")

    def moved(chosen: pl.Series, to: str | None) -> pl.Expr:
        return pl.when(chosen).then(pl.lit(to, pl.String)).otherwise("part")

    def held_out(split: str) -> pl.Expr:
        free = rows["part"].eq_missing("train")
        chosen = hold_out(rows.filter(free), split, settings)
        return moved(free.scatter(free.arg_true(), chosen), split)

    if settings.balance:
        left_out = pl.Series(np.pad(~balanced(own, settings.seed), (0, len(rows) - len(own))))
        rows = rows.with_columns(part=moved(left_out, None))
        notes.append(f"Documents of the larger classes, left out for balance: {left_out.sum():,}")
    if settings.test and "test" not in rows["part"]:
        rows = rows.with_columns(part=held_out("test"))
    for part, others in _KEPT_APART.items():
        for other in others:
            copies = rows.select((pl.col("part") == part) & _has_text_of(other)).to_series()
            if count := copies.sum():
                rows = rows.with_columns(part=moved(copies, None))
                notes.append(f"Texts of the {part} file that {other} has too, left out: {count:,}")
    rows = rows.with_columns(
        split=pl.col("part") if "dev" in rows["part"] else held_out("dev"),
        row=pl.int_range(pl.len()).over("part"),
        is_copy=_has_text_of("train"),
    )
    if count := rows.filter(split="test")["is_copy"].sum():
        notes.append(f"Test texts that are in train too, which flatters: {count:,}")
    return rows, notes


def _has_text_of(part: str) -> pl.Expr:
    return pl.col("digest").is_in(pl.col("digest").filter(pl.col("part") == part).implode())
