"""The pretrained part, through the stages, on test texts whose nouns train does not have."""

import shutil
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from corpora import ONE_OF_TWO, TOPICS, topical, write_csv
from fastapi.testclient import TestClient
from sklearn.linear_model import LogisticRegression
from workspaces import ENCODER, edit_params, onnx_session, run_stages, write_params

import seqcnn
from seqcnn.model.blend import CHEAP, WHOLE
from seqcnn.model.files import read_json
from seqcnn.model.onnx_inputs import OnnxInputs
from seqcnn.model.pretrained.part import PretrainedPart
from seqcnn.model.task import Task
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.model.training.optimizer import WeightOptimizer
from seqcnn.model.training.trainer import Saving
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.encoders.hub import fetch
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.pretrained.fine_tuning import FineTuner, plan_steps
from seqcnn.pipeline.fitting.pretrained.head import fit_head
from seqcnn.pipeline.fitting.pretrained.selection import Selection
from seqcnn.pipeline.workspace.graph import Stage
from seqcnn.pipeline.workspace.paths import Paths
from seqcnn.server.api import create_app

TRAIN, DEV, TEST = slice(7), slice(7, 11), slice(11, None)
FILES = "corpus.files={train: train.csv, dev: dev.csv, test: test.csv}"
TEXTS = ["I saw the giraffe.", "", "The end. " * 400 + "We ate a sandwich.", "I saw the dog."]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Its encoder came from a folder, which is gone."""
    folder = tmp_path_factory.mktemp("encoders")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        shutil.copytree(fetch(ENCODER).folder, "encoder")
        write_csv("train.csv", topical(150, TRAIN))
        write_csv("dev.csv", topical(60, DEV, 1))
        write_csv("test.csv", topical(60, TEST, 2))
        write_params(FILES, "pretrained.models=[encoder]")
        run_stages()
        shutil.rmtree("encoder")
    return folder


@pytest.fixture(scope="module")
def classifier(finished):
    return seqcnn.load(finished / "output/classifier")


@pytest.fixture
def workspace(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "workspace"))


def with_enough(classifier, enough):
    cheap = replace(classifier.blends[CHEAP], enough=enough)
    return replace(classifier, blends=classifier.blends | {CHEAP: cheap})


def test_it_knows_words_that_train_lacks(finished, classifier):
    metrics = read_json(finished / "output/metrics.json")
    assert max(metrics["test"]["error"], metrics["parts"]["pretrained"]["error"]) < 0.1
    assert metrics["parts"]["cheap_parts"]["error"] > 0.4
    assert list(classifier.predict(["I saw the giraffe.", "I saw the ferry."])) == [
        "animal",
        "vehicle",
    ]
    assert "Its encoders alone" in (finished / "output/report.html").read_text()


def test_no_text_depends_on_its_batch_and_the_server_agrees(classifier):
    together = classifier.predict_proba(TEXTS)
    alone = np.vstack([classifier.predict_proba([text]) for text in TEXTS])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    assert together[1].max() < 0.6
    with TestClient(create_app(classifier)) as client:
        [answer] = client.post("/predict", json={"texts": TEXTS[:1]}).json()["predictions"]
    np.testing.assert_allclose(list(answer["probabilities"].values()), together[0], atol=1e-5)


def test_it_embeds_by_meaning(classifier):
    puppy, kitten, lorry, nothing = classifier.embed(["A puppy.", "A kitten.", "A lorry.", ""])
    assert puppy @ kitten > puppy @ lorry + 0.1
    assert not nothing.any()


def test_an_explanation_finds_the_sentence_and_the_word(classifier):
    explanation = classifier.explain("The story was in town. I saw the giraffe. It is the end.")
    best = max(explanation.sentences, key=lambda sentence: sentence.score)
    assert (explanation.label, best.text) == ("animal", "I saw the giraffe.")
    assert "giraffe" in best.phrases[0].text
    assert classifier.explain("").sentences == []
    assert classifier.explain(TEXTS[2], "food").sentences[-1].score > 0


def test_a_sure_text_never_reaches_the_encoder(classifier):
    with mock.patch.object(PretrainedPart, "_vectors", side_effect=AssertionError):
        assert with_enough(classifier, 0.0).explain("I saw the dog.").label == "animal"


def test_the_onnx_graph_agrees_on_both_sides_of_the_threshold(finished, classifier, tmp_path):
    cheap = classifier.task.certainty(classifier.logits(classifier.tokenizer.encode(TEXTS))[CHEAP])
    mixed = with_enough(classifier, float(np.median(cheap)))
    mixed.export(tmp_path / "graph.onnx")
    inputs = OnnxInputs(finished / "output/classifier")(TEXTS)
    [found] = onnx_session(tmp_path / "graph.onnx").run(None, inputs)
    np.testing.assert_allclose(found, mixed.predict_proba(TEXTS), atol=1e-4)


@pytest.mark.usefixtures("workspace")
def test_a_corrected_label_does_not_encode_again():
    def identities():
        return [Stage(name, params_file.load()).identity(Path()) for name in ("encode", "train")]

    run_stages(last="check")
    before, rows = identities(), topical(150, TRAIN)
    rows[0]["label"] = "food"
    write_csv("train.csv", rows)
    run_stages(last="vocabulary")
    assert [old == new for old, new in zip(before, identities(), strict=True)] == [True, False]
    run_stages("audit", "audit")
    assert rows[0]["text"] in Path("output/suspect_labels.csv").read_text()


@pytest.mark.usefixtures("workspace")
def test_fine_tuning_lowers_the_loss_and_resumes_to_the_same_weights():
    dataset = Dataset.open(Paths(), params_file.load())
    encodings, train, task = dataset.encodings, dataset.train, dataset.task
    [encoder] = encodings.encoders
    head = fit_head([encodings.embed(encoder, train.texts)], train.targets, task)
    steps = np.split(np.arange(32), 4)

    def tuned(saving):
        return FineTuner(encoder, task, encodings, saving).fit(head, train, steps, 0)

    whole, saving = tuned(Saving()), Saving(Checkpoints(Path("saved")), seconds=0)
    with (
        mock.patch.object(WeightOptimizer, "step", stop_after(2)),
        pytest.raises(KeyboardInterrupt),
    ):
        tuned(saving)
    assert tuned(saving).archive == whole.archive != encoder.archive
    assert saving.checkpoints.resumed
    seen = train.only(np.arange(32))
    scores = (head.score(own.embed(seen.texts)) for own in (encoder, whole))
    before, after = (task.losses(own, seen.targets).mean() for own in scores)
    assert after < before

    enough, costs = plan_steps(encoder, train + train, np.inf, 0), encoder.operations(train)
    assert set(np.bincount(np.concatenate(enough))) == {4}
    assert 20 <= len(plan_steps(encoder, train + train, 15 * costs.sum(), 0)) < len(enough)
    assert plan_steps(encoder, train, costs.sum(), 0) == []


def stop_after(count, step=WeightOptimizer.step):
    calls = iter(range(count))

    def counted(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        step(*arguments)

    return counted


@pytest.mark.usefixtures("workspace")
def test_it_teaches_the_cheap_parts_and_is_not_shipped():
    write_csv("unlabeled.csv", topical(240, slice(7, None), 3))
    edit_params(
        Path(),
        "corpus.files.unlabeled=unlabeled.csv",
        f"pretrained={{models: [{ENCODER}], ship: false, minutes: 0.2}}",
        "train.self_training=1",
        "channels.general={source: encoder, max_words: 300}",
    )
    run_stages()
    parts = read_json(Path("output/metrics.json"))["parts"]
    assert max(parts["network"]["error"], parts["linear"]["error"]) < 0.2
    assert list(seqcnn.load("output/classifier").parts) == ["network", "linear"]


def test_the_estimator_takes_encoders_and_several_labels():
    nouns = [(noun, k) for k, own in enumerate(TOPICS.values()) for noun in own.split()]
    texts, labels = [f"I saw the {noun}." for noun, _ in nouns], np.eye(3)[[k for _, k in nouns]]
    labels = np.c_[labels, labels[:, :2].sum(1)]
    estimator = seqcnn.SequentialCNNClassifier(encoders=[ENCODER], params={"model.kind": "linear"})
    found = estimator.fit(texts, labels).predict(["I saw the elephant.", "I saw the minibus."])
    assert found.tolist() == [[1, 0, 0, 1], [0, 0, 1, 0]]
    assert list(estimator.classifier_.blends[WHOLE].weights) == ["pretrained", "linear"]


@pytest.mark.parametrize("task", [Task(list("abc"), False), replace(ONE_OF_TWO, multilabel=True)])
def test_the_head_is_logistic_regression(task):
    rng = np.random.default_rng(0)
    vectors, counts = rng.normal(size=(200, 8)).astype(np.float32), rng.uniform(0.5, 2, 200)
    targets = task.decide(
        vectors[:, : len(task.classes)] + rng.normal(size=(200, len(task.classes)))
    )
    head = fit_head([vectors], targets, task, counts)
    features, labels = (
        head.features(vectors),
        targets[:, 0] if task.multilabel else targets.argmax(1),
    )
    expected = LogisticRegression(alpha=0.1).fit(features, labels, counts).predict_proba(features)
    found = task.probabilities(head.score(vectors))
    np.testing.assert_allclose(found[:, 0], expected[:, int(task.multilabel)], atol=0.01)


def test_an_encoder_of_noise_is_ranked_last_and_scaled_down():
    random, task = np.random.default_rng(0), Task(["a", "b"], False)
    targets = np.eye(2, dtype=bool)[np.arange(300) % 2]
    noise, telling = random.normal(size=(2, 300, 100)).astype(np.float32)
    telling += 0.25 * targets[:, :1]
    selection = Selection(task, targets, [np.arange(300) % 3 == fold for fold in range(3)])
    assert selection.rank([noise, telling]) == [1, 0]
    assert selection.restraint([telling, noise]).others < 1
    assert Selection(task, targets, selection.folds[:1]).restraint([telling, noise]).others == 1
