"""Every `model.kind`, by way of the comparison."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from corpora import reviews
from scipy.sparse import random_array
from scipy.stats import binomtest
from sklearn.ensemble import RandomForestRegressor
from workspaces import onnx_session, run_stages, seqcnn_command, write_params

import seqcnn
from seqcnn.model.kinds import KINDS, NETWORK_KINDS
from seqcnn.model.onnx_inputs import OnnxInputs
from seqcnn.model.saving import storage
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.evaluation.comparison import paired_p_value
from seqcnn.pipeline.fitting.classic.heads import fit_forest
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.linear import METHODS
from seqcnn.pipeline.fitting.recipe import Recipe
from seqcnn.pipeline.workspace.paths import Paths

SMALL = [
    *("model.hidden_units=32", "model.last_words=48", "model.transformer_size=16"),
    *("classic.trees=10", "classic.topics=8", "classic.paragraph_dim=16"),
    *("classic.paragraph_epochs=40", "train.refit=false", "model.blend=false"),
]
VARIANTS = {kind: [f"model.kind={kind}"] for kind in KINDS} | {
    "stacked_with_memory": ["model.gru_layers=2", "model.memory_hops=2"]
}
NEW = reviews(90, 9)
ODD_TEXTS = ["", "ok", "Superb and moving. " * 80, "Qwerty uiop."]


def train(workspace, here, *assignments):
    shutil.copytree(workspace, here, dirs_exist_ok=True)
    write_params(*SMALL, *assignments)
    params = params_file.load()
    checkpoints = Checkpoints(here / "none", read_only=True)
    return Recipe(params, Dataset.open(Paths(), params), checkpoints).fit().classifier


@pytest.mark.parametrize("name", VARIANTS)
def test_a_kind_learns_saves_loads_and_predicts_the_same(name, trained, here, capsys):
    fresh, texts = train(trained, here, *VARIANTS[name]), [row["text"] for row in NEW] + ODD_TEXTS
    storage.save(fresh, Path("saved"))
    loaded, expected = seqcnn.load("saved"), fresh.predict_proba(texts)
    assert {path.suffix for path in Path("saved").iterdir()} == {".json", ".safetensors"}
    right = np.mean(loaded.predict(texts)[:90] == [row["label"] for row in NEW])
    assert right > (0.5 if name == "concatenated_vectors" else 0.75)  # It learns each place apart.
    np.testing.assert_allclose(loaded.predict_proba(texts), expected, atol=1e-6)
    alone = np.vstack([loaded.predict_proba([text]) for text in texts[-8:]])
    np.testing.assert_allclose(alone, expected[-8:], atol=1e-4)

    is_network = name in NETWORK_KINDS or name not in KINDS
    if is_network or name in METHODS:
        text = "The plot of the film. It is superb and moving. A scene in the town."
        assert np.argmax([s.score for s in loaded.explain(text, "good").sentences]) == 1
    else:
        with pytest.raises(seqcnn.InputError, match="cannot be traced"):
            loaded.explain("Superb.")
    if is_network or name in ("lda", "paragraph_vectors"):
        lengths = np.linalg.norm(loaded.embed(["", *texts[:3]]), axis=1)
        np.testing.assert_allclose(lengths, [0, 1, 1, 1], atol=1e-5)
    else:
        with pytest.raises(seqcnn.InputError, match="no vector for a text"):
            loaded.embed(["Superb."])

    has_graph = is_network and name not in ("concatenated_vectors", "word_lstm", "transformer")
    assert seqcnn_command("export", "saved") == (0 if has_graph or name in METHODS else 1)
    if Path("classifier.onnx").exists():
        session = onnx_session("classifier.onnx")
        np.testing.assert_allclose(
            session.run(None, OnnxInputs("saved")(texts))[0], expected, atol=1e-4
        )
    else:
        assert "no ONNX graph" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["mnb_bi", "nbsvm_uni", "bow_forest", "features_hidden"])
def test_a_classic_kind_gives_several_labels(kind, trained_multilabel, here):
    classifier = train(trained_multilabel, here, f"model.kind={kind}")
    rows = reviews(60, 9, multilabel=True)
    given = classifier.predict([row["text"] for row in rows])
    true = [sorted(filter(None, row["label"].split(";"))) for row in rows]
    assert np.mean(list(map(list.__eq__, given, true, strict=True))) > 0.8


def test_the_six_features_count_the_users_lexicons(trained, here):
    Path("good.txt").write_text("Superb\n\nmoving\nunheard-of\n", "utf-16")
    Path("bad.txt").write_text("boring\n")
    lists = "classic={lexicons: [good.txt, bad.txt], negations: [end], pronouns: [it, a]}"
    classifier = train(trained, here, "model.kind=features_logistic", lists)
    batch = classifier.tokenizer.encode(["It is a superb, superb and boring end end", "Town"])
    np.testing.assert_allclose(
        classifier.parts["classic"].features(batch.documents),
        [[2, 1, 1, 2, 0, np.log(10)], [0] * 6],
    )
    Path("bad.txt").write_text("langweilig\n")
    with pytest.raises(seqcnn.InputError, match=r"None of the words in bad\.txt"):
        train(trained, here, "model.kind=features_logistic", lists)


@pytest.mark.parametrize("seed", range(3))
def test_the_stored_forest_votes_as_scikit_learns(seed):
    words = (3 * random_array((200, 30), density=0.2, rng=seed, format="csr")).ceil()
    targets = np.random.default_rng(seed).random((200, 3)) < [0.5, 0.2, 0]
    forest = RandomForestRegressor(5, max_features="sqrt", min_samples_leaf=2, random_state=0)
    shares = forest.fit(words > 0, targets).predict(words > 0)
    found = 1 / (1 + np.exp(-fit_forest(words, targets, 5, 1)(words)))
    np.testing.assert_allclose(found, shares, atol=0.006)


def test_the_paired_test_agrees_with_mcnemars():
    def tallies(right):
        return np.stack([2 * np.array(right), np.full(len(right), 2)])

    ours, theirs = [1] * 30 + [0] * 17 + [1] * 100, [0] * 30 + [1] * 17 + [1] * 100
    found = paired_p_value(tallies(ours), tallies(theirs))
    assert found == pytest.approx(binomtest(30, 47).pvalue, abs=0.01)
    assert paired_p_value(tallies(ours), tallies(ours)) == 1


def test_the_table_is_in_the_terminal_and_the_report(trained, here, capsys):
    shutil.copytree(trained, here, dirs_exist_ok=True)
    write_params(*SMALL, "model.kind=lda", "compare.kinds=[lda, mnb_uni, mean_vectors]")
    run_stages("train")
    results = json.loads(Path("output/comparison.json").read_text())
    errors = [result["error"] for result in results.values()]
    assert errors == sorted(errors)
    assert [result["p"] is None for result in results.values()] == [True, False, False]
    metrics = json.loads(Path("output/metrics.json").read_text())
    assert results["lda"]["error"] == metrics["test"]["error"]
    assert list(seqcnn.load("data/candidates/mean_vectors/classifier").blends) == [
        "whole",
        "network",
    ]
    cell = "{:.2%} to {:.2%}".format(*results["lda"]["interval"])
    assert cell in capsys.readouterr().err
    assert cell in Path("output/report.html").read_text()
