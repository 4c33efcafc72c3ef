"""Several classifiers' results on one test set, side by side."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.files import read_json
from seqcnn.model.task import f1

RESULT, TALLIES = "result.json", "tallies.safetensors"
HEADER = ["Kind", "Error", "95% interval", "p", "Training", "Scored a second", "Size"]
_RESAMPLES = 9999

type Results = dict[str, dict[str, Any]]


def compare(folders: Mapping[str, Path]) -> Results:
    """The best first. Each of the others gets the `p` of a paired test against it."""
    results = {kind: read_json(folder / RESULT) for kind, folder in folders.items()}
    ranked = sorted(results, key=lambda kind: results[kind]["error"])
    tallies = [load_file(folders[kind] / TALLIES)["tallies"] for kind in ranked]
    return {
        kind: results[kind] | {"p": paired_p_value(own, tallies[0]) if rank else None}
        for rank, (kind, own) in enumerate(zip(ranked, tallies, strict=True))
    }


def paired_p_value(ours: Integers, theirs: Integers) -> float:
    """Two-sided, by swapping the two systems' answers for random documents. Both are tallies."""
    gaps, documents = np.unique(theirs - ours, axis=1, return_counts=True)
    swapped = np.random.default_rng(0).binomial(documents, 0.5, (_RESAMPLES, len(documents)))
    moved = np.vstack([np.zeros(2), swapped @ gaps.T])
    one, other = ours.sum(1) + moved, theirs.sum(1) - moved
    differences = np.abs(f1(one.T) - f1(other.T))
    return float(np.mean(differences >= differences[0] - 1e-12))


def rows(results: Results) -> Iterator[list[str]]:
    for kind, result in results.items():
        p, seconds = result["p"], result["training_seconds"]
        yield [
            kind,
            f"{result['error']:.2%}",
            "{:.2%} to {:.2%}".format(*result["interval"]),
            "best" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}",
            "resumed" if seconds is None else f"{seconds:,.{int(seconds < 10)}f} s",
            f"{result['scored_per_second']:,.0f}",
            f"{result['bytes'] / 1e6:,.1f} MB",
        ]


def as_text(results: Results) -> str:
    return aligned([HEADER, *rows(results)])


def aligned(table: list[list[str]]) -> str:
    """For a terminal, and valid as Markdown. The first row is the header."""
    table = [table[0], ["---"] * len(table[0]), *table[1:]]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in table)
