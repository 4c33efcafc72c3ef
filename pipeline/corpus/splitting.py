"""Which documents are train, dev and test."""

import numpy as np
import polars as pl

from seqcnn.model.task import Task
from seqcnn.pipeline.config.params import Split
from seqcnn.pipeline.corpus.holdout import balanced, hold_out, with_strata

_KEPT_APART = {"dev": ("test", "train"), "unlabeled": ("test", "dev", "train")}
"""The parts whose texts a file may not share, or a score on dev or test would flatter."""


def hold_out_test(
    rows: pl.DataFrame, task: Task, settings: Split
) -> tuple[pl.DataFrame, list[str]]:
    """All the ingested rows, and notes for the user. A row that is left out has no `part`."""
    rows, notes = _with_strata(rows, task), []
    if settings.balance:
        own = rows.filter(part="train")
        left_out = pl.Series(np.pad(~balanced(own, settings.seed), (0, len(rows) - len(own))))
        rows = rows.with_columns(part=_moved(left_out, None))
        notes.append(f"Documents of the larger classes, left out for balance: {left_out.sum():,}")
    if settings.time_column and (count := rows.filter(part="train")["time"].null_count()):
        notes.append(f"Documents with no date, which count as the earliest: {count:,}")
    if settings.test and "test" not in rows["part"]:
        rows = rows.with_columns(part=_held_out(rows, "test", settings))
    return rows.drop("stratum", "link"), notes


def assign_others(
    rows: pl.DataFrame, task: Task, settings: Split
) -> tuple[pl.DataFrame, list[str]]:
    """The rows with train's first, and notes for the user. The rows have:

    - `part`: among which texts the row's stands, and `row`: where;
    - `split`: the same, but dev's texts stay among train's if they came from there;
    - `is_copy`: whether train's texts hold this one.
    """
    rows, notes = _with_strata(rows, task), []
    for part, others in _KEPT_APART.items():
        for other in others:
            copies = rows.select((pl.col("part") == part) & _has_text_of(other)).to_series()
            if count := copies.sum():
                rows = rows.with_columns(part=_moved(copies, None))
                notes.append(f"Texts of the {part} file that {other} has too, left out: {count:,}")
    rows = rows.with_columns(
        split=pl.col("part") if "dev" in rows["part"] else _held_out(rows, "dev", settings),
        row=pl.int_range(pl.len()).over("part"),
        is_copy=_has_text_of("train"),
    )
    if count := rows.filter(split="test")["is_copy"].sum():
        notes.append(f"Test texts that are in train too, which flatters: {count:,}")
    return rows, notes


def _with_strata(rows: pl.DataFrame, task: Task) -> pl.DataFrame:
    own = with_strata(rows.filter(part="train"), task.classes)
    return pl.concat([own, rows.filter(pl.col("part").ne_missing("train"))], how="diagonal")


def _moved(chosen: pl.Series, to: str | None) -> pl.Expr:
    return pl.when(chosen).then(pl.lit(to, pl.String)).otherwise("part")


def _held_out(rows: pl.DataFrame, split: str, settings: Split) -> pl.Expr:
    free = rows["part"].eq_missing("train")
    chosen = hold_out(rows.filter(free), split, settings)
    return _moved(free.scatter(free.arg_true(), chosen), split)


def _has_text_of(part: str) -> pl.Expr:
    return pl.col("digest").is_in(pl.col("digest").filter(pl.col("part") == part).implode())
