"""The saved classifier's scores on test, its confusion matrix, and the report."""

from dataclasses import replace
from typing import Any

import numpy as np

from seqcnn.model import storage
from seqcnn.model.blend import WHOLE
from seqcnn.model.devices import use_threads
from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say
from seqcnn.pipeline.evaluation import NOT_IN_TRAIN, decisions_on_dev, decisions_on_test, slices
from seqcnn.pipeline.labelled import Labelled
from seqcnn.pipeline.metrics import Decisions
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.report.page import render_report

COMMONEST = "commonest_class"


def run(params: Params, outputs: Outputs) -> None:
    use_threads(params.runtime.workers)
    classifier = storage.load(paths.CLASSIFIER)
    train, test = (Labelled.open(paths.labels(split)) for split in ("train", "test"))
    systems = decisions_on_test(classifier)
    whole = systems[WHOLE]
    commonest = (
        np.arange(len(classifier.classes)) == train.targets(classifier.classes).sum(0).argmax()
    )
    systems[COMMONEST] = replace(whole, given=np.broadcast_to(commonest, whole.given.shape))
    sliced = slices(whole, test)

    metrics: dict[str, Any] = {
        "test": whole.summary(),
        "dev": decisions_on_dev(classifier).summary(),
        "error_interval": dict(zip(("low", "high"), whole.intervals["error"], strict=True)),
        "slices": {name: own.summary() for name, own in sliced.items()},
        "parts": {name: {"error": systems[name].error()} for name in systems if name != WHOLE},
    }
    write_json(outputs.file(paths.METRICS), metrics)
    write_json(outputs.file(paths.PLOTS / "confusion.json"), _confusions(whole, classifier.classes))
    report = render_report(classifier, systems, sliced, test)
    outputs.file(paths.REPORT).write_text(report, "utf-8")

    errors = ", ".join(f"{name} {systems[name].error():.2%}" for name in metrics["parts"])
    say(f"Test error: {_error(whole)} ({errors.replace('_', ' ')})")
    for name, own in sliced.items():
        say(f"  {'texts that are not in train' if name == NOT_IN_TRAIN else name}: {_error(own)}")
    if whole.error() >= systems[COMMONEST].error():
        say("Warning: no better than the commonest class. Check the labels, or add documents.")


def _error(found: Decisions) -> str:
    low, high = found.intervals["error"]
    return f"{found.error():.2%} of {len(found):,} documents, 95% interval {low:.2%} to {high:.2%}"


def _confusions(whole: Decisions, classes: list[str]) -> list[dict[str, str]]:
    # `dvc plots` puts these into a script element as they are, where `</script>` would end it.
    names = [name.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}") for name in classes] + ["(none)"]
    return [
        {"actual": names[true], "predicted": names[given]} for true, given in whole.confusions()
    ]
