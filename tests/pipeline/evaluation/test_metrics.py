import numpy as np
import pytest
from sklearn.metrics import f1_score

from seqcnn.model.task import Task
from seqcnn.pipeline.evaluation.metrics import Evaluation


def evaluation(task, probabilities, predicted, actual):
    none = np.zeros(len(actual), bool)
    return Evaluation(task, probabilities, predicted, none, none, none, actual, none.astype(int))


def test_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities = rng.random((20_000, 4))
    predicted, actual = probabilities > 0.5, rng.random((20_000, 4)) < probabilities - 0.1
    found = evaluation(Task(list("abcd"), True), probabilities, predicted, actual).summary()
    assert found["error"] == pytest.approx(1 - f1_score(actual, predicted, average="micro"))
    assert found["macro_f1"] == pytest.approx(f1_score(actual, predicted, average="macro"))
    assert found["ece"] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_an_interval_holds_its_estimate_when_classes_have_a_document_each(seed, multilabel):
    rng, actual = np.random.default_rng(seed), np.eye(300, dtype=bool)
    predicted = actual[np.where(rng.random(300) < 0.6, np.arange(300), rng.integers(300, size=300))]
    found = evaluation(Task([], multilabel), predicted.astype(float), predicted, actual)
    for name, estimate in ("error", found.error()), ("macro_f1", found.macro_f1()):
        assert found.intervals[name][0] < estimate < found.intervals[name][1]
