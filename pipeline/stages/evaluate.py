"""The saved classifier's scores on test, its confusion matrix, and the report."""

from dataclasses import replace
from typing import Any

import numpy as np
from safetensors.torch import load_file

from seqcnn.model import storage
from seqcnn.model.blend import WHOLE
from seqcnn.model.devices import use_threads
from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say
from seqcnn.pipeline.evaluation import decisions, decisions_on_test
from seqcnn.pipeline.labelled import Labelled
from seqcnn.pipeline.metrics import Decisions
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.report.page import render_report

COMMONEST = "commonest_class"


def run(params: Params, outputs: Outputs) -> None:
    use_threads(params.runtime.workers)
    classifier = storage.load(paths.CLASSIFIER)
    train, dev, test = (Labelled.open(paths.labels(split)) for split in ("train", "dev", "test"))
    systems = decisions_on_test(classifier)
    whole = systems[WHOLE]
    commonest = (
        np.arange(len(classifier.classes)) == train.targets(classifier.classes).sum(0).argmax()
    )
    systems[COMMONEST] = replace(whole, given=np.broadcast_to(commonest, whole.given.shape))

    metrics: dict[str, Any] = {
        "test": whole.summary(),
        "dev": decisions(classifier, load_file(paths.DEV_LOGITS)["logits"], WHOLE, dev).summary(),
        "parts": {name: {"error": systems[name].error()} for name in systems if name != WHOLE},
    }
    write_json(outputs.file(paths.METRICS), metrics)
    write_json(outputs.file(paths.PLOTS / "confusion.json"), _confusions(whole, classifier.classes))
    outputs.file(paths.REPORT).write_text(render_report(classifier, systems, test), "utf-8")

    errors = ", ".join(f"{name} {systems[name].error():.2%}" for name in metrics["parts"])
    say(f"Test error: {whole.error():.2%} of {len(whole):,} documents ({errors.replace('_', ' ')})")
    if whole.error() >= systems[COMMONEST].error():
        say("Warning: no better than the commonest class. Check the labels, or add documents.")


def _confusions(whole: Decisions, classes: list[str]) -> list[dict[str, str]]:
    # `dvc plots` puts these into a script element as they are, where `</script>` would end it.
    names = [name.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}") for name in classes] + ["(none)"]
    return [
        {"actual": names[true], "predicted": names[given]} for true, given in whole.confusions()
    ]
