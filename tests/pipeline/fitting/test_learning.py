"""The stages together, in this process."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from corpora import CUES, FILLER, documents_of, random_ids, reviews, sentence, write_csv
from sklearn.feature_extraction.text import TfidfVectorizer
from workspaces import contents, run_stages, write_params

import seqcnn
from seqcnn.model.linear.ngrams import Ngrams
from seqcnn.model.linear.part import feature_matrix
from seqcnn.model.task import Task
from seqcnn.pipeline.fitting.blending import fit_blend
from seqcnn.pipeline.stages import segment, split
from seqcnn.pipeline.words.vectors import WordVectors
from seqcnn.pipeline.workspace.paths import Paths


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
        max(found["test"]["error"], *(found["parts"][p]["error"] for p in ("network", "linear")))
        < 0.1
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
    ("assignment", "part"), [("model.blend=false", "network"), ("model.kind=linear", "linear")]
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
def test_own_dev_and_test_files_are_scored_and_never_learnt_from():
    files = {"train": reviews(200), "dev": reviews(60, 1), "test": reviews(50, 2)}
    for key, rows in files.items():
        rows[0]["label"] = "bad" if key == "train" else "unheard of"
        write_csv(f"{key}.csv", [row | {"text": f"{row['text']} In{key}."} for row in rows])
    write_params("model.kind=linear", *(f"corpus.files.{key}={key}.csv" for key in files))
    run_stages()
    assert [metrics()[key]["error"] for key in ("dev", "test")] == pytest.approx([1 / 60, 1 / 50])
    words = seqcnn.load("output/classifier").tokenizer.vocabulary.words
    assert {"intrain", "indev", "intest"} & set(words) == {"intrain"}


def network_labels(texts):
    classifier = seqcnn.load("output/classifier")
    scores = classifier.parts["network"].score(classifier.tokenizer.encode(texts))
    return list(classifier.classes_[scores.argmax(1)])


@pytest.mark.usefixtures("here")
def test_a_pretrained_channel_brings_words_that_the_corpus_lacks():
    write_csv("train.csv", reviews(300))
    with Path("vectors.txt").open("w") as file:
        for label, vector in zip(CUES, np.eye(4)[:3], strict=True):
            file.writelines(
                f"{word} {' '.join(map(str, vector))}\n" for word in (*CUES[label], label)
            )
        file.writelines(f"{word} 0 0 0 1\n" for word in FILLER)
    write_params("channels={only: {source: vectors.txt, trainable: false, whiten: null}}")
    run_stages(last="train")
    assert network_labels([f"The {label} {label} film." for label in CUES]) == list(CUES)
    assert not WordVectors.open(Paths().glove).words


@pytest.mark.usefixtures("here")
def test_self_training_teaches_words_that_only_unlabelled_texts_have():
    """They stand in a paragraph of their own, outside GloVe's window."""
    write_csv("train.csv", reviews(200))
    pool = [
        {"text": f"{r['text']} The the.\n\n{r['label']}ish {r['label']}ish"}
        for r in reviews(600, 3)
    ]
    write_csv("pool.csv", pool)
    found = []
    for rounds in (0, 1):
        write_params(
            "corpus.files.unlabeled=pool.csv", "glove.window=1", f"train.self_training={rounds}"
        )
        run_stages(last="train")
        found.append(network_labels([f"{label}ish {label}ish" for label in CUES]) == list(CUES))
    assert found == [False, True]


@pytest.mark.usefixtures("copy")
@pytest.mark.parametrize("cut", [False, True])
def test_cut_predictions_makes_the_network_read_only_what_it_trained_on(cut):
    write_params(
        "model.blend=false", "padding.sentences=4", f"model.cut_predictions={json.dumps(cut)}"
    )
    run_stages("padding", "train")
    start = "The plot of the film. " * 4
    short, long = seqcnn.load("output/classifier").predict_proba([start, start + "Superb, moving."])
    assert np.allclose(short, long) == cut


@pytest.mark.usefixtures("here")
def test_a_kind_that_reads_no_vectors_trains_none(monkeypatch):
    for stage, work in ("glove", "learn_vectors"), ("padding", "choose_limits"):
        monkeypatch.setattr(f"seqcnn.pipeline.stages.{stage}.{work}", None)
    write_csv("train.csv", reviews(100))
    write_params("model.kind=linear")
    run_stages()
    assert metrics()["test"]["error"] < 0.1
    assert "superb" in Path("output/report.html").read_text().partition("Telling words")[2]


@pytest.mark.usefixtures("here")
def test_the_default_settings_keep_their_accuracy_where_word_order_decides():
    """A `not` a word or two before a cue turns it round, and a tenth of the cues mislead."""
    rng, cues = random.Random(0), [[f"{kind}{n}" for n in range(30)] for kind in "bg"]

    def row():
        label, sentences = rng.randrange(2), []
        for _ in range(3):
            negated, misleading = rng.random() < 0.4, rng.random() < 0.1
            before = ["not", *rng.choices(FILLER, k=rng.randrange(2))] if negated else []
            cue = rng.choice(cues[label ^ negated ^ misleading])
            sentences.append(sentence(rng, " ".join([*before, cue])))
        return {"text": " ".join(sentences), "label": label}

    write_csv("train.csv", [row() for _ in range(1200)])
    write_csv("test.csv", [row() for _ in range(2000)])
    write_params("corpus.files.test=test.csv", "glove={dim: 50}", "model={}", "train={}")
    run_stages()
    assert metrics()["test"]["error"] < 0.075  # It is 0.054, and 0.3 without the network.
    assert metrics()["test"]["ece"] < 0.04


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
    rng, task = np.random.default_rng(0), Task(list("abc"), multilabel=False)
    scores = {part: rng.normal(size=(20_000, 3)) for part in ("one", "two")}
    truth = rng.multinomial(1, task.probabilities(1.5 * scores["one"] + 0.4 * scores["two"]))
    blend = fit_blend(scores, {"one": 0.1, "two": 2.5}, truth, np.zeros(3), task)
    assert blend.weights == pytest.approx({"one": 1.5, "two": 0.4}, abs=0.05)
