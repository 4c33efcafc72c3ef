"""An encoder against sentence-transformers' own `encode`."""

import json
import pickle
import random
import shutil

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from workspaces import ENCODER

from seqcnn.pipeline.config.params import Segment
from seqcnn.pipeline.encoders.hub import fetch
from seqcnn.pipeline.encoders.packing import pack
from seqcnn.pipeline.words.private_shapes import shapes_for

TEXTS = ["Where is my card?", "Été à Paris, 北京", "A long and winding road. " * 30]


@pytest.fixture(scope="module")
def encoder():
    return pack(fetch(ENCODER), 500, shapes_for(Segment()))


@pytest.mark.parametrize(
    ("pooling", "prompt"),
    [
        ({"pooling_mode": "mean"}, ""),
        ({"pooling_mode": "cls"}, "label this: "),
        ({"pooling_mode": "mean", "include_prompt": False}, "label this: "),
    ],
)
def test_its_own_pooling_and_prompt_are_followed(pooling, prompt, tmp_path):
    folder = shutil.copytree(fetch(ENCODER).folder, tmp_path / "own")
    (folder / "1_Pooling/config.json").write_text(
        json.dumps({"embedding_dimension": 384} | pooling)
    )
    prompts = {"prompts": {"Classification": prompt}}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    expected = SentenceTransformer(str(folder), device="cpu").encode(TEXTS, prompt=prompt or None)
    np.testing.assert_allclose(pack(fetch(str(folder)), 500, ()).embed(TEXTS), expected, atol=1e-3)


def test_a_vector_does_not_depend_on_the_batch_and_survives_a_copy(encoder):
    alone = np.vstack([encoder.embed([text]) for text in TEXTS])
    np.testing.assert_allclose(pickle.loads(pickle.dumps(encoder)).embed(TEXTS), alone, atol=1e-5)


def test_a_long_text_is_read_at_both_ends(encoder):
    filler = "and so on " * 5000
    texts = f"cats {filler} dogs", f"cats {filler} cars", f"cars {filler} dogs"
    windows = encoder.subwords([*texts, f"cats {filler} lions {filler} dogs"])
    read = [tuple(own) for own in np.split(windows.ids, windows.token_offsets[1:-1])]
    assert len(set(read)) == 3
    assert read[0] == read[3]


def test_private_strings_are_masked_and_special_tokens_stay_text(encoder):
    one, other = (encoder.subwords([f"Write to {name}@example.com"]).ids for name in ("ann", "bo"))
    assert one.tolist() == other.tolist()
    assert encoder.subwords(["a [SEP] b"]).ids.tolist().count(one[-1]) == 1


@pytest.mark.parametrize("seed", range(5))
def test_windows_fit_the_encoder_whatever_the_text(encoder, seed):
    rng, pieces = random.Random(seed), ["word ", "\n\n", "北", "😀", "\0", "x" * 300, "<br>", ". "]
    texts = ["".join(rng.choices(pieces, k=rng.choice([0, 1, 9, 400, 3000]))) for _ in range(12)]
    windows = encoder.subwords(texts)
    counts = np.diff(windows.document_offsets)
    assert counts.min() >= 1
    assert np.diff(windows.sentence_offsets).max() <= encoder.settings.window
    assert (np.diff(windows.token_offsets) - 2 * counts).max() <= 500
