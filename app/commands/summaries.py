"""The results of `evaluate` and `info`, as lines for a person."""

from collections.abc import Iterator
from typing import Any

from seqcnn.model.text.normalize import one_line
from seqcnn.pipeline.corpus.readers.table import listing
from seqcnn.pipeline.evaluation import drift
from seqcnn.pipeline.evaluation.comparison import aligned
from seqcnn.pipeline.evaluation.metrics import describe_routing

_CLASSES_SHOWN, _ROWS_SHOWN, _GROUPS_SHOWN = 20, 5, 5


def of_evaluation(result: dict[str, Any]) -> Iterator[str]:
    if "error" in result:
        interval = "95% interval {low:.2%} to {high:.2%}".format(**result["error_interval"])
        yield f"Error: {result['error']:.2%} of {result['documents']:,} documents, {interval}"
        yield f"Macro-F1: {result['macro_f1']:.3f}. Calibration error: {result['ece']:.3f}"
    else:
        yield f"{result['documents']:,} documents, with no labels"
    yield describe_routing(routing := result["routing"])
    if routing.get("answers") and routing["precision"] < routing["target"]:
        yield f"That is below its target of {routing['target']:.1%}."
    if unknown := result.get("unknown_labels"):
        counts = (f"{name} {count:,}" for name, count in unknown.items())
        yield f"Labels that it has no class for, which count as errors: {listing(counts)}"
    if "classes" in result:
        yield from _classes(result["classes"])
    for key, title in {"files": "File", "by": "Group"}.items():
        if key in result:
            yield "\n" + aligned([[title, *_COLUMNS], *map(_row, result[key].items())])
    if "against" in result:
        yield from _against(result["against"])
    if "drift" in result:
        yield from ("", *drift.describe(result["drift"]))
    if result["set_aside"]:
        yield "\nThe largest groups among the texts that need review:"
    for group in result["set_aside"][:_GROUPS_SHOWN]:
        yield f"  {group['documents']:,} texts: {listing(group['words'])}"
        yield from (f"    {one_line(text)}" for text in group["examples"])


def of_info(info: dict[str, Any]) -> Iterator[str]:
    classes, rule = info["classes"], info["routing"]
    kind = "any number for a text" if info["multilabel"] else "one for a text"
    yield f"{len(classes):,} classes, {kind}: {listing(classes, 12)}"
    yield f"Parts: {', '.join(info['parts'])}. Format {info['format']}"
    if "version" not in info:
        yield "It is from an earlier release, so it has no history, and every text needs review."
        return
    yield f"Made on {info['date']} by seqcnn {info['version']}"
    yield "Documents: " + ", ".join(f"{n:,} {part}" for part, n in info["documents"].items())
    for key, file in info["files"].items():
        yield f"  {key}: {file['name']}, SHA-256 {file['sha256']}"
    for encoder in info["encoders"]:
        yield f"Encoder: {encoder['name']}, licence {encoder['licence'] or 'not stated'}"
    dev = info["dev"]
    yield f"Error on {dev['documents']:,} held-out documents: {dev['error']:.2%}"
    yield f"{describe_routing(dev['routing'])} Its target is {rule['precision']:.1%}."
    yield "--json also gives its params."


_COLUMNS = "Documents", "Error", "Answered", "Right of those"


def _row(item: tuple[str, dict[str, Any]]) -> list[str]:
    name, scores = item
    shares = scores.get("error"), *map(scores["routing"].get, ("answered", "precision"))
    return [one_line(name), f"{scores['documents']:,}", *map(_percent, shares)]


def _classes(classes: dict[str, dict[str, Any]]) -> Iterator[str]:
    present = [name for name, own in classes.items() if own["f1"] is not None]
    weakest = sorted(present, key=lambda name: classes[name]["f1"])[:_CLASSES_SHOWN]
    rows = (
        [one_line(name), f"{classes[name]['documents']:,}"]
        + [_percent(classes[name][key]) for key in ("precision", "recall", "f1")]
        for name in weakest
    )
    yield "\n" + aligned([["Class", "Documents", "Precision", "Recall", "F1"], *rows])
    if len(present) > len(weakest):
        yield f"Those are the weakest of {len(present):,} classes. --json gives all."


def _against(other: dict[str, Any]) -> Iterator[str]:
    verdict = "The gap may well be chance" if other["p"] > 0.05 else "The gap is beyond chance"
    yield f"\nThe other classifier's error: {other['error']:.2%}. {verdict} (p = {other['p']:.3f})."
    for key in ("fixed", "broken"):
        yield f"{len(other[key]):,} rows are {key} by this one"
        for row in other[key][:_ROWS_SHOWN]:
            yield f"  {row['id']}, from {row['before']} to {row['now']}: {one_line(row['text'])}"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
