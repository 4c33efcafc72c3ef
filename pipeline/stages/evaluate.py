"""The saved classifier's scores on test, its confusion matrix, and the report."""

from dataclasses import replace
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from seqcnn.model.blend import WHOLE
from seqcnn.model.compute.devices import use_threads
from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.model.saving import storage
from seqcnn.pipeline.corpus.classes import label_matrix, read_labels
from seqcnn.pipeline.evaluation.held_out import evaluate_on_test, slices
from seqcnn.pipeline.evaluation.metrics import Evaluation, describe_routing
from seqcnn.pipeline.evaluation.report.page import render_report
from seqcnn.pipeline.workspace.job import Job

COMMONEST = "commonest_class"


def run(job: Job) -> None:
    use_threads(job.params.runtime.workers)
    paths, classifier = job.paths, storage.load(job.paths.classifier)
    systems, classes = evaluate_on_test(classifier, paths), classifier.task.classes
    counts = label_matrix(read_labels(paths, "train")["labels"], classes).sum(0)
    whole, commonest = systems[WHOLE], np.arange(len(classes)) == counts.argmax()
    systems[COMMONEST] = replace(whole, predicted=np.broadcast_to(commonest, whole.predicted.shape))

    sliced = slices(whole, read_labels(paths, "test"))

    metrics: dict[str, Any] = {
        "test": whole.summary(),
        "dev": Evaluation(classifier.task, **load_file(paths.dev_scores)).summary(),
        "routing": whole.routing(),
        "error_interval": whole.error_interval(),
        "slices": {name: own.summary() for name, own in sliced.items()},
        "parts": {name: {"error": systems[name].error()} for name in systems if name != WHOLE},
    }
    write_json(job.file(paths.metrics), metrics)
    write_json(job.file(paths.plots / "confusion.json"), _confusions(whole, classes))
    report = render_report(classifier, systems, sliced, paths)
    job.file(paths.report).write_text(report, "utf-8")

    errors = ", ".join(f"{name} {systems[name].error():.2%}" for name in metrics["parts"])
    log.info(f"Test error: {_error(whole)} ({errors.replace('_', ' ')})")
    for name, own in sliced.items():
        log.info(f"  {name.replace('not_in_train', 'not in train')}: {_error(own)}")
    log.info(describe_routing(metrics["routing"]))
    if whole.error() >= systems[COMMONEST].error():
        log.warning("Warning: no better than the commonest class. Check the labels, or add texts.")


def _error(found: Evaluation) -> str:
    low, high = found.intervals["error"]
    return f"{found.error():.2%} of {len(found):,} documents, 95% interval {low:.2%} to {high:.2%}"


def _confusions(whole: Evaluation, classes: list[str]) -> list[dict[str, str]]:
    # `dvc plots` puts these into a script element as they are, where `</script>` would end it.
    names = [name.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}") for name in classes] + ["(none)"]
    return [{key: names[k] for key, k in row.items()} for row in whole.confusions().to_dicts()]
