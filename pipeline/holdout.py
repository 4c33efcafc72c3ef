"""Holding documents out: stratified, with copies of a text and members of a group on one side."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from seqcnn.model.arrays import (
    Flags,
    Floats,
    Integers,
    offsets_of,
    positions_in_rows,
    rows_of_values,
)
from seqcnn.model.errors import InputError
from seqcnn.pipeline.params import Split

_TOLERANCE = 0.1


@dataclass(frozen=True)
class Strata:
    """All three are [documents]."""

    digests: Integers
    links: Integers
    """The same number for documents that share a text or a group, directly or through others."""
    strata: Integers
    """The rarest of the document's labels. Having none is a stratum of its own."""

    @classmethod
    def of(cls, digests: Integers, groups: Integers, labels: csr_array) -> Self:
        """A negative group is none. `labels` is [documents, classes]."""
        distinct, texts = np.unique(digests, return_inverse=True)
        grouped, nodes = groups >= 0, len(distinct) + groups.max() + 1
        edges = texts[grouped], len(distinct) + groups[grouped]
        graph = coo_array((np.ones(grouped.sum(), bool), edges), shape=(nodes, nodes))

        by_rarity = np.argsort(labels.sum(0), kind="stable").argsort()
        rarest = np.full(labels.shape[0], labels.shape[1])
        np.minimum.at(rarest, rows_of_values(labels.indptr), by_rarity[labels.indices])
        return cls(digests, connected_components(graph, directed=False)[1][texts], rarest)

    def balance(self, settings: Split) -> Flags:
        """A random sample of each stratum, as large as the smallest one."""
        order = np.lexsort((_uniform(self.digests, [settings.seed, 2]), self.strata))
        sizes = np.unique(self.strata, return_counts=True)[1]
        kept = np.zeros(len(order), bool)
        kept[order] = positions_in_rows(offsets_of(sizes)) < sizes.min()
        return kept

    def hold_out(self, split: str, among: Flags, settings: Split) -> Flags:
        """The documents for dev or for test, from `among` those that are still free."""
        share = (
            settings.test if split == "test" else min(settings.dev, settings.max_dev / among.sum())
        )
        draws = _uniform(self.digests[among], [settings.seed, split == "test"])
        held = np.zeros_like(among)
        held[among] = _draw(draws, self.links[among], self.strata[among], share)
        if not held.any():
            raise InputError(
                f"The train file has too few different texts or groups to hold out a {split} set. "
                f"Add documents, or give corpus.files.{split} in params.yaml."
            )
        return held


def _draw(draws: Floats, links: Integers, strata: Integers, share: float) -> Flags:
    """About `share` of each stratum, which always keeps some of its documents.

    A set of linked documents is held out if its draw, which comes from a text, is below `share`.
    So correcting a label moves nothing. Only where that misses a stratum's quota by over a tenth,
    as it often does in a small one, does the stratum fill its quota in the order of the draws.
    """
    _, first, sets, sizes = np.unique(
        links, return_index=True, return_inverse=True, return_counts=True
    )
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


def _uniform(digests: Integers, seed: list[int]) -> Floats:
    """A number in [0, 1) for each digest, by multiply-shift hashing."""
    multiplier = np.random.default_rng(seed).integers(2**64, dtype=np.uint64) | np.uint64(1)
    return digests.astype(np.uint64) * multiplier / 2.0**64


def folds_of(targets: Flags, links: Integers, count: int) -> list[Flags]:
    """Up to `count` [documents] masks. Sets of linked documents are dealt out, class by class."""
    _, first, sets = np.unique(links, return_index=True, return_inverse=True)
    draws = np.random.default_rng(0).random(len(first))
    rarest = np.where(targets[first], targets.sum(0), np.inf).argmin(1)
    folds = np.lexsort((draws, rarest)).argsort()[sets] % count
    return [folds == fold for fold in np.unique(folds)]
