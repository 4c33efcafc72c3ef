"""The rule by which a classifier answers by itself."""

import numpy as np
import pytest
from corpora import reviews, write_csv
from scipy.special import expit
from workspaces import FIXTURES, run_stages, write_params

import seqcnn
from seqcnn.model.routing import Rule
from seqcnn.pipeline.fitting.routing.precision import least_confidence
from seqcnn.pipeline.fitting.routing.strangers import Signals, tightened


def answers(rng, count, boast):
    """Confidences, and the true chances of being right, of a model that overstates by `boast`."""
    logits = rng.normal(3, 2, count)
    return expit(logits + boast), expit(logits)


@pytest.mark.parametrize(("count", "boast"), [(100, 0), (100, 1), (400, 2)])
def test_the_target_is_met_nearly_always_and_most_of_what_can_be_is_answered(count, boast):
    rng = np.random.default_rng(count + boast)
    stated, true = answers(rng, 20_000, boast)
    met, shares = [], []
    for _ in range(30):
        confidence, chance = answers(rng, count, boast)
        least = least_confidence(confidence, rng.random(count) < chance, 0.95)
        kept = stated >= (least or 2)
        met.append(not kept.any() or true[kept].mean() >= 0.95)
        shares.append(kept.mean())
    assert np.mean(met) >= 0.9
    assert np.mean(shares) > 0.45  # With the true chances, it would be 0.76.


def test_with_too_few_documents_or_too_many_mistakes_nothing_is_answered():
    sure = np.linspace(0.99, 0.999, 200)
    assert least_confidence(sure, np.ones(200, bool), 0.95) == 0.95
    assert least_confidence(sure[:15], np.ones(15, bool), 0.95) is None
    assert least_confidence(sure, np.arange(200) % 5 > 0, 0.95) is None


def test_strangers_are_paid_for_only_where_that_sets_them_aside():
    rng, rule = np.random.default_rng(0), Rule(0.95, 0.5)
    held = Signals(rng.uniform(0.5, 1, 1000), rng.uniform(0, 0.3, 1000))

    def against(confidence, unknown_words, most_cost=0.05):
        found = tightened(rule, held, Signals(confidence, unknown_words), most_cost)
        return 1 - found.answers(*held).mean(), found.answers(confidence, unknown_words).mean()

    sure, usual = np.full(100, 0.99), np.full(100, 0.1)
    assert against(sure, usual) == (0, 1)
    assert against(sure, np.full(100, 0.8)) == (0, 0)
    cost, passed = against(np.full(100, 0.515), usual)
    assert (0.02 < cost <= 0.05, passed) == (True, 0)
    assert against(np.full(100, 0.515), usual, most_cost=0.01) == (0, 1)


def test_familiar_texts_are_answered_and_empty_or_strange_ones_are_not(classifier):
    assert classifier.needs_review([row["text"] for row in reviews(100, 3)]).mean() < 0.2
    strange = "When will superb daffodils bloom beneath those moving glaciers"
    assert classifier.predict_proba([strange]).max() > 0.9
    assert classifier.needs_review([strange, "", " <br> "]).all()


def test_several_labels_are_routed_too(trained_multilabel):
    rows, classifier = reviews(200, 3, True), seqcnn.load(trained_multilabel / "output/classifier")
    found = classifier.classify([row["text"] for row in rows])
    pairs = zip(found.labels, rows, strict=True)
    right = np.array([set(own) == set(row["label"].split(";")) - {""} for own, row in pairs])
    assert found.needs_review.mean() < 0.5
    assert right[~found.needs_review].mean() >= 0.95


def test_the_user_s_own_strangers_tighten_the_rule_and_an_unreachable_target_is_said(here, capsys):
    rows = reviews(600)
    for row in rows[::10]:  # So that a new word is not strange in itself.
        row["text"] += f" {row['id']}"
    write_csv("train.csv", rows)
    mixed = [f"{row['text']} Rye." for row in reviews(300, 1)]
    write_csv("other.csv", [{"text": text} for text in mixed])
    passed = []
    for files in ([], ["corpus.files.out_of_scope=other.csv"]):
        write_params("model.kind=linear", "routing.max_cost=0.2", *files)
        run_stages(last="train")
        passed.append(1 - seqcnn.load("output/classifier").needs_review(mixed).mean())
    assert passed[1] < passed[0] - 0.03

    write_params("model.kind=linear", "routing.precision=0.999")
    run_stages()
    assert "so every text will need review" in capsys.readouterr().err
    assert seqcnn.load("output/classifier").needs_review([reviews(1)[0]["text"]]).all()


def test_a_classifier_of_format_1_answers_nothing_by_itself():
    old = next(FIXTURES.rglob("classifier.json")).parent
    assert seqcnn.load(old).needs_review(["Superb and moving."]).all()
