"""Putting the report together from the stages' outputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seqcnn.model.blend import WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.model.files import read_json
from seqcnn.pipeline.evaluation import comparison
from seqcnn.pipeline.evaluation.metrics import Evaluation, describe_routing
from seqcnn.pipeline.evaluation.report import charts, findings
from seqcnn.pipeline.words.vectors import WordVectors
from seqcnn.pipeline.workspace.paths import Paths

_SUSPECTS_SHOWN = 15


def render_report(
    classifier: Classifier,
    systems: Mapping[str, Evaluation],
    slices: Mapping[str, Evaluation],
    paths: Paths,
) -> str:
    """`systems` has the evaluation on test of the whole classifier, its parts and a baseline."""
    whole, classes, padding = systems[WHOLE], classifier.task.classes, read_json(paths.padding)
    history, matrix = read_json(paths.plots / "training.json"), findings.confusion_matrix(whole)
    options: Any = {"n_rows": _SUSPECTS_SHOWN, "infer_schema": False, "glob": False}
    suspects = pl.read_csv(paths.suspects, **options).fill_null("").to_dicts()
    learning = read_json(paths.learning_curve)
    glove = WordVectors.open(paths.glove)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        classifier=classifier,
        summary=whole.summary(),
        systems=systems,
        slices=slices,
        comparison=(comparison.HEADER, list(comparison.rows(read_json(paths.comparison)))),
        classes=list(whole.class_scores()),
        routing=describe_routing(whole.routing()),
        learning=learning,
        learning_chart=charts.error_by_labels(learning),
        confusion=charts.confusion(matrix, classes),
        confused=findings.most_confused(matrix, classes),
        curves=charts.learning_curves(history) if history else None,
        calibration=charts.calibration(whole),
        thresholds=findings.thresholds(whole),
        padding=padding,
        lengths=charts.lengths(paths.histograms, padding) if padding["words"] else None,
        account=paths.account.read_text("utf-8"),
        mistakes=findings.mistakes(classifier, whole, paths),
        suspects=suspects,
        telling=findings.telling_words(classifier, whole, glove),
        has_glove=bool(glove.words),
    )
