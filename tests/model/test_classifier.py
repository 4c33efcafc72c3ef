import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from corpora import CUES, reviews
from workspaces import copy_package, onnx_session, run, seqcnn_command

import seqcnn
from seqcnn.model.onnx_inputs import OnnxInputs

TEXTS = [
    "",
    "ok",
    " <br> ",
    "superb " * 3000,
    "Dull. " * 700,
    *(row["text"] for row in reviews(40, 7)),
]


def test_a_text_has_the_same_probabilities_in_any_batch(classifier):
    together = classifier.predict_proba(TEXTS)
    alone = np.vstack([classifier.predict_proba([text]) for text in TEXTS])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    np.testing.assert_allclose(together.sum(1), 1)
    np.testing.assert_array_equal(*classifier.predict_proba(["good", "good\n"]))


@pytest.mark.parametrize("table_bytes", [1, 30_000, 2**20])
def test_kept_projections_change_no_probability(model, classifier, monkeypatch, table_bytes):
    expected = np.vstack([classifier.predict_proba([text]) for text in TEXTS])
    monkeypatch.setattr("seqcnn.model.networks.sequential._TOKENS_WORTH_KEEPING", 1)
    monkeypatch.setattr("seqcnn.model.networks.layers.projections._BYTES", table_bytes)
    keeping = seqcnn.load(model)
    size = len(pickle.dumps(keeping.parts["network"].network._kept))
    found = np.vstack([keeping.predict_proba(TEXTS[n : n + 3]) for n in range(0, len(TEXTS), 3)])
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert keeping.parts["network"].network._kept._used
    assert len(pickle.dumps(keeping.parts["network"].network._kept)) == size


@pytest.mark.parametrize("has_a_cache_folder", [True, False])
def test_kernels_run_from_a_read_only_install(tmp_path, has_a_cache_folder):
    package, cache = copy_package(tmp_path / "seqcnn"), tmp_path / "cache"
    (package / "model/linear/__pycache__").touch()  # Unlike a permission, this stops root too.
    cache.mkdir() if has_a_cache_folder else cache.touch()
    script = (
        "import numpy; from seqcnn.model.linear.ngrams import _build_table as kernel;"
        "kernel(numpy.ones(1, 'u8'), 4); print(len(kernel.stats.cache_hits))"
    )
    variables = os.environ | {"XDG_CACHE_HOME": str(cache)}
    hits = [
        int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=variables))
        for _ in range(2)
    ]
    assert hits == [0, has_a_cache_folder]


def test_it_names_the_classes(classifier, trained_multilabel):
    assert list(classifier.classes_) == sorted(CUES)
    assert list(classifier.predict(iter(["Superb, moving!", "So boring and clumsy."]))) == [
        "good",
        "bad",
    ]
    assert classifier.predict_proba([]).shape == (0, 3)
    several = seqcnn.load(trained_multilabel / "output/classifier")
    assert list(several.predict(["Superb and moving. An eerie, surreal end.", "The film."])) == [
        ["good", "odd"],
        [],
    ]


def test_it_takes_a_column_of_a_table(classifier):
    for column in (pl.Series(TEXTS), np.array(TEXTS, object)):
        assert list(classifier.predict(column)) == list(classifier.predict(TEXTS))


@pytest.mark.parametrize("texts", ["one text", ["fine", None], pl.DataFrame({"text": ["fine"]})])
def test_what_is_not_a_list_of_texts_is_refused(classifier, texts):
    with pytest.raises(TypeError):
        classifier.predict(texts)


def test_threads_that_share_a_classifier_get_their_own_answers(classifier):
    batches = [[row["text"] + f" New{n}." for row in reviews(200, n)] for n in range(16)]
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(classifier.predict_proba, batches))
    np.testing.assert_allclose(found, list(map(classifier.predict_proba, batches)), atol=1e-5)


FORKING = """
import multiprocessing, sys, seqcnn
classifier, texts = seqcnn.load(sys.argv[1]), ["Superb and moving. The end."] * 2000
def label(_): return classifier.predict(texts)[0]
label(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map_async(label, range(2)).get(120))
"""


def test_a_child_that_is_forked_after_predicting_predicts_too(model, tmp_path):
    threads = {"OMP_NUM_THREADS": "2", "NUMBA_NUM_THREADS": "2"}
    output = run(tmp_path, sys.executable, "-W", "ignore", "-c", FORKING, model, **threads)
    assert output.split() == ["good", "good"]


@pytest.mark.parametrize("workspace", ["trained", "trained_multilabel"])
def test_the_onnx_graph_agrees(workspace, request, tmp_path):
    model = request.getfixturevalue(workspace) / "output/classifier"
    assert seqcnn_command("export", model, "--output", tmp_path / "c.onnx") == 0
    session, inputs = onnx_session(tmp_path / "c.onnx"), OnnxInputs(model)
    for texts in ([""], TEXTS[3:4], TEXTS[4:], TEXTS[:3] + TEXTS[5:]):
        [found] = session.run(None, inputs(texts))
        np.testing.assert_allclose(found, seqcnn.load(model).predict_proba(texts), atol=1e-4)
        assert (inputs.needs_review(texts, found) == seqcnn.load(model).needs_review(texts)).all()


@pytest.mark.parametrize(
    ("absent", "code"),
    [
        (
            "torch scipy sklearn joblib polars dvc prefect",
            "from seqcnn.model.onnx_inputs import *; OnnxInputs(sys.argv[1])(['A b.'])",
        ),
        (
            "spacy sklearn joblib scipy pydantic rich regex seqcnn.pipeline",
            "import seqcnn.model.training.trainer",
        ),
    ],
)
def test_the_light_parts_need_no_more_than_they_promise(absent, code, model):
    hide = f"import sys; sys.modules.update(dict.fromkeys({absent.split()}))"
    subprocess.run([sys.executable, "-c", f"{hide}; {code}", model], check=True)
