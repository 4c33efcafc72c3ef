"""Holding documents out: stratified, with copies of a text and members of a group on one side."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.errors import InputError
from seqcnn.pipeline.config.params import Split
from seqcnn.pipeline.corpus.classes import label_matrix

_TOLERANCE = 0.1


def with_strata(rows: pl.DataFrame, classes: list[str]) -> pl.DataFrame:
    """Adds each row's `stratum`, which is its rarest label if it has any, and its `link`.

    That is the same number for rows that share a text or a group, directly or through others.
    """
    counts = label_matrix(rows["labels"], classes).sum(0)
    rarity = dict(zip(classes, np.argsort(counts, kind="stable").argsort().tolist(), strict=True))
    ranks = pl.col("labels").list.eval(pl.element().replace_strict(rarity))
    text = pl.col("digest").rank("dense") - 1
    group = pl.col("group").replace("", None).rank("dense")
    nodes = rows.select(text, group + len(rows))
    edges = nodes.drop_nulls().to_numpy().T
    graph = coo_array((np.ones(edges.shape[1], bool), tuple(edges)), (2 * len(rows) + 1,) * 2)
    links = connected_components(graph, directed=False)[1][nodes["digest"]]
    return rows.with_columns(stratum=ranks.list.min().fill_null(len(classes)), link=links)


def balanced(rows: pl.DataFrame, seed: int) -> Flags:
    """A random sample of each stratum, as large as the smallest one."""
    places = pl.col("draw").rank("ordinal").over("stratum")
    drawn = rows.with_columns(draw=_uniform(rows["digest"], [seed, 2]))
    return drawn.select(places <= pl.len().over("stratum").min()).to_series().to_numpy()


def hold_out(rows: pl.DataFrame, split: str, settings: Split) -> Flags:
    """Which of the rows become dev, or test."""
    share = settings.test if split == "test" else min(settings.dev, settings.max_dev / len(rows))
    if settings.time_column:
        return _latest(rows["time"], share, split)
    draws = _uniform(rows["digest"], [settings.seed, split == "test"])
    if not (held := _draw(draws, rows["link"].to_numpy(), rows["stratum"].to_numpy(), share)).any():
        raise InputError(
            f"The train file has too few different texts or groups to hold out a {split} set. "
            f"Add documents, or give corpus.files.{split} in params.yaml."
        )
    return held


def _latest(times: pl.Series, share: float, split: str) -> Flags:
    """As near to `share` as can be, with the rows of one time on one side."""
    ranks = times.rank("dense").fill_null(0).to_numpy()
    values, counts = np.unique_counts(ranks)
    if len(values) < 2:
        raise InputError(
            f"The train file has too few different dates to hold out a {split} set by time. "
            f"Check split.time_column, or give corpus.files.{split} in params.yaml."
        )
    later = 1 - counts.cumsum()[:-1] / len(ranks)
    return ranks > values[np.abs(later - share).argmin()]


def _draw(draws: Floats, links: Integers, strata: Integers, share: float) -> Flags:
    """About `share` of each stratum, which always keeps some of its documents.

    A set of linked documents is held out if its draw, which comes from a text, is below `share`.
    So correcting a label moves nothing. Only where that misses a stratum's quota by over a tenth,
    as it often does in a small one, does the stratum fill its quota in the order of the draws.
    """
    _, first, sets, sizes = np.unique_all(links)
    set_draws, set_strata = draws[first], strata[first]
    held = set_draws < share
    order = np.lexsort((set_draws, set_strata))
    for members in np.split(order, np.flatnonzero(np.diff(set_strata[order])) + 1):
        quota = share * sizes[members].sum()
        if abs(sizes[members] @ held[members] - quota) > _TOLERANCE * quota:
            held[members] = sizes[members].cumsum() - sizes[members] / 2 <= quota
    if not held.any():
        held[set_draws.argmin()] = True
    for stratum in np.setdiff1d(strata, strata[~held[sets]]):
        members = sets[strata == stratum]
        held[members[set_draws[members].argmax()]] = False
    return held[sets]


def _uniform(digests: pl.Series, seed: list[int]) -> Floats:
    """A number in [0, 1) for each digest, by multiply-shift hashing."""
    multiplier = np.random.default_rng(seed).integers(2**64, dtype=np.uint64) | np.uint64(1)
    return digests.to_numpy() * multiplier / 2.0**64


def folds_of(targets: Flags, links: Integers, count: int) -> list[Flags]:
    """Up to `count` [documents] masks. Sets of linked documents are dealt out, class by class."""
    _, first, sets = np.unique(links, return_index=True, return_inverse=True)
    draws = np.random.default_rng(0).random(len(first))
    rarest = np.where(targets[first], targets.sum(0), np.inf).argmin(1)
    folds = np.lexsort((draws, rarest)).argsort()[sets] % count
    return [folds == fold for fold in np.unique(folds)]
