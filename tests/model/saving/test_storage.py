"""A classifier's folder: earlier formats, damage, and other people's files in it."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from fuzzing import fuzz_classifier
from workspaces import FIXTURES, contents, run_stages

import seqcnn
from seqcnn.model.files import read_json, write_json
from seqcnn.model.saving import manifest, storage

WHEN_SAVED = json.loads((FIXTURES / "format_1.json").read_text())
KINDS, TEXTS = list(WHEN_SAVED["probabilities"]), WHEN_SAVED["texts"]


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


@pytest.mark.parametrize("kind", KINDS)
def test_format_1_predicts_as_when_it_was_saved_and_does_so_again_once_saved_anew(kind, tmp_path):
    old = seqcnn.load(FIXTURES / "format_1" / kind)
    storage.save(old, tmp_path)
    assert read_json(tmp_path / "classifier.json")["format"] == 3
    for classifier in (old, seqcnn.load(tmp_path)):
        assert not classifier.tokenizer.settings.shapes
        found = classifier.predict_proba(TEXTS)
        np.testing.assert_allclose(found, WHEN_SAVED["probabilities"][kind], atol=1e-4)


def test_the_settings_that_format_1_could_leave_out_have_their_old_values(tmp_path):
    folder = shutil.copytree(FIXTURES / "format_1/sequential_cnn", tmp_path / "old")
    stored = read_json(folder / "classifier.json")
    del stored["ngram_weighting"]
    for name in ("kind", "gru_layers", "memory_hops", "hidden_units"):
        del stored["network"]["settings"][name]
    write_json(folder / "classifier.json", stored)
    found = seqcnn.load(folder).predict_proba(TEXTS)
    np.testing.assert_allclose(found, WHEN_SAVED["probabilities"]["sequential_cnn"], atol=1e-4)


def test_format_2_takes_no_setting_from_a_default(copy):
    stored = read_json(copy / "classifier.json")
    del stored["checksum"], stored["parts"]["network"]["mean_state"]
    write_json(copy / "classifier.json", stored | {"checksum": manifest._checksum(stored)})
    with pytest.raises(seqcnn.InputError, match="mean_state"):
        seqcnn.load(copy)


@pytest.mark.parametrize(
    "name", ["classifier.json", "words.json", "linear.safetensors", "network.safetensors"]
)
def test_one_flipped_bit_is_refused_with_its_file(name, copy):
    content = bytearray((copy / name).read_bytes())
    content[-9] ^= 1
    (copy / name).write_bytes(content)
    with pytest.raises(seqcnn.InputError, match=f"damaged.*{name}"):
        seqcnn.load(copy)


@pytest.mark.parametrize("is_old", [False, True])
def test_another_classifier_s_words_are_refused(copy, is_old):
    if is_old:
        shutil.copytree(FIXTURES / "format_1/sequential_cnn", copy, dirs_exist_ok=True)
    write_json(copy / "words.json", read_json(copy / "words.json")[is_old:][::-1])
    with pytest.raises(seqcnn.InputError, match=r"damaged.*words\.json"):
        seqcnn.load(copy)


def test_git_may_change_the_line_ends(copy, classifier):
    for path in copy.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    np.testing.assert_allclose(*(c.predict_proba(TEXTS) for c in (seqcnn.load(copy), classifier)))


@pytest.mark.parametrize("kind", KINDS)
def test_random_damage_is_refused_or_harmless(kind, tmp_path):
    old = FIXTURES / "format_1" / kind
    storage.save(seqcnn.load(old), tmp_path / "new")
    for original in (old, tmp_path / "new"):
        assert fuzz_classifier(original, tmp_path / "damaged", random.Random(kind), 12)


@pytest.mark.parametrize(("kind", "seed"), [("bow_forest", 130), ("sequential_cnn", 748)])
def test_damage_that_would_give_a_hang_or_nan_is_refused(kind, seed, tmp_path):
    assert fuzz_classifier(FIXTURES / "format_1" / kind, tmp_path / "d", random.Random(seed), 10)


def test_a_later_format_or_another_folder_is_refused(tmp_path):
    with pytest.raises(seqcnn.InputError, match="is not a classifier"):
        seqcnn.load(tmp_path)
    (tmp_path / "classifier.json").write_text('{"format": 99}')
    with pytest.raises(seqcnn.InputError, match="Upgrade seqcnn"):
        seqcnn.load(tmp_path)


def test_saving_replaces_only_the_last_classifier_s_own_files(copy):
    (copy / "NOTES.md").write_text("Ours.")
    storage.save(seqcnn.load(FIXTURES / "format_1/lda"), copy)
    names = {path.name for path in copy.iterdir()}
    assert names == {
        "NOTES.md",
        "classifier.json",
        "words.json",
        "classic.safetensors",
        "router.safetensors",
    }


def test_training_keeps_notes_in_the_classifier_s_folder(trained, here):
    shutil.copytree(trained, here, dirs_exist_ok=True)
    Path("output/classifier/NOTES.md").write_text("Ours.")
    before = contents("output/classifier")
    run_stages("train", "train")
    assert contents("output/classifier") == before
