import pickle

import numpy as np
import polars as pl
import pytest
from corpora import CUES, reviews
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import seqcnn
from seqcnn import SequentialCNNClassifier

SMALL = {"glove.dim": 16, "glove.epochs": 1, "model.feature_maps": 8, "train.min_epoch_steps": 20}
TEXTS, LABELS = zip(*((row["text"], row["label"]) for row in reviews(150)), strict=True)


def small():
    return SequentialCNNClassifier(epochs=1, params=SMALL)


def test_it_keeps_the_type_of_the_labels_and_saves(tmp_path, capsys):
    numbers = np.array([{"good": 10, "bad": 2, "odd": 1}[label] for label in LABELS])
    fitted = small().fit(pl.Series(TEXTS), pl.Series(numbers))
    assert capsys.readouterr().err == ""
    assert fitted.classes_.tolist() == [1, 2, 10]
    assert fitted.score(TEXTS, numbers) > 0.95
    fitted.save(tmp_path / "saved")
    for other in (seqcnn.load(tmp_path / "saved"), pickle.loads(pickle.dumps(fitted))):
        np.testing.assert_allclose(
            other.predict_proba(TEXTS), fitted.predict_proba(TEXTS), atol=1e-6
        )
    with pytest.raises(seqcnn.InputError, match="is not a classifier"):
        fitted.save(tmp_path)
    with pytest.raises(NotFittedError):
        clone(fitted).predict(TEXTS)


def test_it_works_with_model_selection():
    assert cross_val_score(small(), TEXTS, LABELS, cv=2).min() > 0.9
    search = GridSearchCV(small(), {"epochs": np.arange(1, 3)}, cv=2, scoring="neg_log_loss")
    assert search.fit(TEXTS, LABELS).predict(["Superb and moving."]).tolist() == ["good"]


def test_a_matrix_of_labels_gives_a_matrix():
    rows = reviews(200, multilabel=True)
    texts, matrix = (
        [row["text"] for row in rows],
        np.array([[c in row["label"] for c in CUES] for row in rows]),
    )
    assert (small().fit(texts, matrix).predict(texts) == matrix).mean() > 0.95


@pytest.mark.parametrize("labels", [["a"] * 150, np.linspace(0, 1, 150)])
def test_labels_that_are_not_classes_are_refused(labels):
    with pytest.raises(ValueError, match="class"):
        small().fit(TEXTS, labels)


def test_it_runs_the_stages_own_recipe_and_leaves_nothing(here, capsys, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(here))
    labels = ["good" if label == "good" else "other" for label in LABELS]
    params = SMALL | {"split.balance": True, "model.kind": "linear"}
    SequentialCNNClassifier(params=params, verbose=True).fit(TEXTS, labels)
    assert f"left out for balance: {150 - 2 * labels.count('good')}" in capsys.readouterr().err
    assert not list(here.iterdir())
