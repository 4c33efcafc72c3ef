"""Putting the report together from the stages' outputs."""

import csv
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seqcnn.model.blend import WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.model.files import read_json
from seqcnn.pipeline import comparison, paths
from seqcnn.pipeline.labelled import Labelled
from seqcnn.pipeline.metrics import Decisions
from seqcnn.pipeline.report import charts, findings
from seqcnn.pipeline.word_vectors import WordVectors

_SUSPECTS_SHOWN = 15


def render_report(
    classifier: Classifier,
    systems: Mapping[str, Decisions],
    slices: Mapping[str, Decisions],
    test: Labelled,
) -> str:
    """`systems` has the decisions on test of the whole classifier, its parts and a baseline."""
    whole, classes, padding = systems[WHOLE], classifier.classes, read_json(paths.PADDING)
    history, matrix = read_json(paths.PLOTS / "training.json"), findings.confusion_matrix(whole)
    with paths.SUSPECTS.open(encoding="utf-8-sig", newline="") as file:
        suspects = list(islice(csv.DictReader(file), _SUSPECTS_SHOWN))
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        classifier=classifier,
        summary=whole.summary(),
        systems=systems,
        slices=slices,
        comparison=(comparison.HEADER, list(comparison.rows(read_json(paths.COMPARISON)))),
        classes=findings.class_scores(whole, classes),
        confusion=charts.confusion(matrix, classes),
        confused=findings.most_confused(matrix, classes),
        curves=charts.learning_curves(history) if history else None,
        calibration=charts.calibration(whole),
        thresholds=findings.thresholds(whole),
        padding=padding,
        lengths=charts.lengths(paths.HISTOGRAMS, padding),
        account=paths.ACCOUNT.read_text("utf-8"),
        mistakes=findings.mistakes(classifier, whole, test),
        suspects=suspects,
        telling=findings.telling_words(classifier, whole, WordVectors.open(paths.GLOVE)),
    )
