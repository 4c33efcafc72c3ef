"""Whether new texts differ from the held-out ones, which needs no labels."""

from collections.abc import Iterator
from typing import Any

from scipy.stats import fisher_exact

from seqcnn.model.routing import Answers

_LEVEL, _LEAST_RISE = 0.01, 0.02
"""A change counts if it is this unlikely by chance, and moves this share of the texts."""


def profile(found: Answers) -> dict[str, Any]:
    """Counts alone, so that a classifier can store them."""
    return {
        "documents": len(found),
        "needs_review": int(found.needs_review.sum()),
        "confidence": float(found.confidence.mean()),
        "unknown_words": float(found.unknown_words.mean()),
        "predicted": dict(zip(found.task.classes, found.predicted.sum(0).tolist(), strict=True)),
    }


def drift(now: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    """Of two profiles."""

    def change(count: int, usual_count: int, tests: int = 1) -> dict[str, Any]:
        table = [[count, now["documents"] - count], [usual_count, usual["documents"] - usual_count]]
        share, usual_share = count / now["documents"], usual_count / usual["documents"]
        is_large = abs(share - usual_share) >= _LEAST_RISE
        changed = is_large and bool(fisher_exact(table).pvalue * tests < _LEVEL)
        return {"now": share, "usual": usual_share, "changed": changed}

    review, classes = change(now["needs_review"], usual["needs_review"]), now["predicted"]
    shares = {own: change(classes[own], usual["predicted"][own], len(classes)) for own in classes}
    moved = {name: own for name, own in shares.items() if own["changed"]}
    return {
        "found": bool(moved) or (review["changed"] and review["now"] > review["usual"]),
        "needs_review": review,
        **{key: {"now": now[key], "usual": usual[key]} for key in ("confidence", "unknown_words")},
        "classes": moved,
    }


def describe(found: dict[str, Any]) -> Iterator[str]:
    yield "These texts differ from dev's:" if found["found"] else "No drift from dev shows:"
    rows = {
        "Need review": found["needs_review"],
        "Mean confidence": found["confidence"],
        "Unknown words": found["unknown_words"],
        **{f"Called {name}": own for name, own in found["classes"].items()},
    }
    for name, own in rows.items():
        yield f"  {name}: {own['now']:.1%}, and on dev {own['usual']:.1%}"
