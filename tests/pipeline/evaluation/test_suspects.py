"""Likely wrong labels."""

import csv
from pathlib import Path

import numpy as np
import pytest
from corpora import reviews, write_csv
from scipy.special import softmax
from workspaces import run_stages, write_params

from seqcnn.model.task import Task
from seqcnn.pipeline.evaluation.suspects import weigh_labels

ONE_CLASS = Task([], multilabel=False)


def scores_and_labels(documents, classes, strength):
    """The labels follow the scores' own probabilities, so none is wrong but many are disputed."""
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 0.3, (documents, classes))
    scores[np.arange(documents), rng.integers(classes, size=documents)] += strength * rng.random(
        documents
    )
    return scores, rng.multinomial(1, softmax(4 * scores, 1)).astype(bool)


@pytest.mark.parametrize(("documents", "classes"), [(300, 2), (400, 15), (2000, 1000)])
def test_the_model_s_own_mistakes_are_not_listed(documents, classes):
    scores, targets = scores_and_labels(documents, classes, 1.5)
    assert (scores.argmax(1) != targets.argmax(1)).mean() > 0.1
    assert len(weigh_labels(scores, targets, ONE_CLASS).rows) < 0.02 * documents


def test_the_number_of_swapped_labels_is_estimated_and_no_more_are_listed():
    scores, targets = scores_and_labels(5000, 4, 4)
    targets[:500] = np.roll(targets[:500], 1, 1)
    suspects = weigh_labels(scores, targets, ONE_CLASS)
    assert suspects.estimate == pytest.approx(500, rel=0.15)
    assert 300 < len(suspects.rows) <= suspects.estimate
    assert (suspects.rows < 500).mean() > 0.85


@pytest.mark.usefixtures("here")
def test_flipped_labels_top_the_suspects_and_formulas_stay_text():
    rows = reviews(400)
    for row in rows:
        row["text"] = "=1+1 " + row["text"]
    for row in rows[:10]:
        row["label"] = "odd" if row["label"] != "odd" else "bad"
    write_csv("train.csv", rows)
    write_csv("test.csv", reviews(9, 1))
    write_params("corpus.files.test=test.csv")
    run_stages(last="audit")
    with Path("output/suspect_labels.csv").open(encoding="utf-8-sig") as file:
        listed = list(csv.DictReader(file))
    assert len(listed) >= 9
    assert {row["id"] for row in listed} <= {row["id"] for row in rows[:10]}
    assert all(row["text"].startswith("'=1+1") for row in listed)
