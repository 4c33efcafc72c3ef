"""The stages together, in this process."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from corpora import documents_of, random_ids, reviews, write_csv
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from workspaces import contents, run_stages, write_params

import seqcnn
from seqcnn.model.blend import LINEAR, NETWORK
from seqcnn.model.linear import feature_matrix
from seqcnn.model.ngrams import Ngrams
from seqcnn.model.objectives import OneClass
from seqcnn.pipeline.blending import fit_blend
from seqcnn.pipeline.metrics import Decisions
from seqcnn.pipeline.stages import segment, split


def metrics(folder=Path()):
    return json.loads((folder / "output/metrics.json").read_text())


@pytest.fixture
def copy(trained, here):
    shutil.copytree(trained, here, dirs_exist_ok=True)


@pytest.mark.parametrize("workspace", ["trained", "trained_multilabel"])
def test_every_part_learns(workspace, request):
    found = metrics(request.getfixturevalue(workspace))
    assert set(found["test"]) == set(found["dev"]) == {"documents", "error", "macro_f1", "ece"}
    assert (
        max(found["test"]["error"], *(found["parts"][p]["error"] for p in (NETWORK, LINEAR))) < 0.1
    )
    assert found["parts"]["commonest_class"]["error"] > 0.5


@pytest.mark.usefixtures("copy")
def test_the_same_seed_gives_the_same_classifier_and_another_does_not(model):
    run_stages("train", "train")
    assert contents(Path("output/classifier")) == contents(model)
    write_params("train.seed=1")
    run_stages("train", "train")
    assert contents(Path("output/classifier")) != contents(model)


@pytest.mark.usefixtures("copy")
@pytest.mark.parametrize(
    ("assignment", "part"), [("model.blend=false", NETWORK), ("model.kind=linear", LINEAR)]
)
def test_either_part_can_stand_alone(assignment, part):
    write_params(assignment)
    run_stages("train")
    assert list(metrics()["parts"]) == [part, "commonest_class"]
    assert metrics()["test"]["error"] == metrics()["parts"][part]["error"] < 0.1


@pytest.mark.usefixtures("copy")
def test_a_failed_training_leaves_the_last_classifier(model):
    write_params("train.learning_rate=1e30")
    with pytest.raises(seqcnn.InputError, match="diverged"):
        run_stages("train", "train")
    assert contents(Path("output/classifier")) == contents(model)


@pytest.mark.usefixtures("copy")
def test_shards_are_the_same_from_any_number_of_workers(monkeypatch):
    monkeypatch.setattr(split, "_SHARD_BYTES", 10_000)
    monkeypatch.setattr(segment, "_TEXT_BYTES_FOR_A_WORKER", 1)
    shards = []
    for workers in (1, 2):
        write_params(f"runtime.workers={workers}")
        run_stages("split", "segment")
        shards.append(contents(Path("data/shards")))
    assert shards[0] == shards[1]
    assert len(shards[0]) > 6


@pytest.mark.usefixtures("here")
def test_own_dev_and_test_files_two_channels_and_self_training():
    secret = [row | {"text": row["text"] + " Secret secret."} for row in reviews(60, 2)]
    secret[0]["label"] = "unheard of"
    files = {
        "train": reviews(200),
        "dev": reviews(60, 1),
        "test": secret,
        "unlabeled": reviews(200, 3),
    }
    for key, rows in files.items():
        write_csv(f"{key}.csv", rows)
    Path("vectors.txt").write_text("superb 1 0\nsplendid 1 0.1\nboring 0 1\n")
    write_params(
        *(f"corpus.files.{key}={key}.csv" for key in files),
        "channels.pretrained={source: vectors.txt, trainable: false}",
        "train.self_training=1",
    )
    run_stages()
    assert (metrics()["dev"]["documents"], metrics()["test"]["documents"]) == (60, 60)
    assert 1 / 60 <= metrics()["test"]["error"] + 1e-9 < 0.1
    words = seqcnn.load("output/classifier").encoder.vocabulary.words
    assert "splendid" in words
    assert "secret" not in words


@pytest.mark.usefixtures("here")
def test_each_test_file_and_the_texts_that_train_lacks_get_a_figure(capsys):
    train, easy = reviews(200), reviews(40, 1)
    write_csv("train.csv", train)
    write_csv("easy.csv", easy + train[:10])
    write_csv("hard.csv", [row | {"label": "odd"} for row in reviews(50, 2)])
    write_params("model.kind=linear", "corpus.files.test=easy.csv", "corpus.files.test_b=hard.csv")
    run_stages()

    whole, slices, interval = (metrics()[key] for key in ("test", "slices", "error_interval"))
    sizes = {name: own["documents"] for name, own in slices.items()}
    assert sizes == {"test": 50, "test_b": 50, "not_in_train": 90}
    assert slices["test"]["error"] < whole["error"] < slices["not_in_train"]["error"]
    assert slices["test_b"]["error"] > 0.5
    assert interval["low"] < whole["error"] < interval["high"]
    assert "95% interval {low:.2%} to {high:.2%}".format(**interval) in capsys.readouterr().err


@pytest.mark.usefixtures("here")
def test_labels_that_the_texts_do_not_tell_bring_a_warning(capsys):
    labels = ["usual"] * 150 + ["rare"] * 10
    write_csv(
        "train.csv",
        [row | {"label": label} for row, label in zip(reviews(160), labels, strict=True)],
    )
    write_params("model.kind=linear")
    run_stages()
    assert "no better than the commonest class" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(4))
def test_ngram_features_match_scikit_learn(seed):
    nested = random_ids(seed, 30, 9)

    def ngrams(document):
        words = [word for sentence in document for word in sentence]
        runs = [words[i : i + n] for n in (1, 2, 3) for i in range(len(words) - n + 1)]
        return [str(run) for run in runs if 0 not in run]

    expected = TfidfVectorizer(analyzer=ngrams, min_df=2, sublinear_tf=True).fit_transform(nested)
    found = feature_matrix(Ngrams.learn(documents_of(nested), 3, 10**6), documents_of(nested))
    assert found.shape == expected.shape
    np.testing.assert_allclose(
        (found @ found.T).toarray(), (expected @ expected.T).toarray(), atol=1e-5
    )


def test_the_blend_finds_the_weights_that_calibrate():
    generator = torch.Generator().manual_seed(0)
    scores = {part: torch.randn(20_000, 3, generator=generator) for part in (NETWORK, LINEAR)}
    truth = torch.multinomial(
        (1.5 * scores[NETWORK] + 0.4 * scores[LINEAR]).softmax(1), 1, generator=generator
    )
    blend = fit_blend(scores, torch.eye(3)[truth[:, 0]], torch.zeros(3), OneClass())
    assert blend.weights == pytest.approx({NETWORK: 1.5, LINEAR: 0.4}, abs=0.05)


def test_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities = rng.random((20_000, 4))
    given, true = probabilities > 0.5, rng.random((20_000, 4)) < probabilities - 0.1
    found = Decisions(probabilities, given, True, true, np.zeros(20_000, int)).summary()
    assert found["error"] == pytest.approx(1 - f1_score(true, given, average="micro"))
    assert found["macro_f1"] == pytest.approx(f1_score(true, given, average="macro"))
    assert found["ece"] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_an_interval_holds_its_estimate_when_classes_have_a_document_each(seed, multilabel):
    rng, true = np.random.default_rng(seed), np.eye(300, dtype=bool)
    given = true[np.where(rng.random(300) < 0.6, np.arange(300), rng.integers(300, size=300))]
    found = Decisions(given.astype(float), given, multilabel, true, np.zeros(300, int))
    for name, estimate in ("error", found.error()), ("macro_f1", found.macro_f1()):
        assert found.intervals[name][0] < estimate < found.intervals[name][1]
