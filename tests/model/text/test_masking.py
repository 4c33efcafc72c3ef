"""Private strings, from the text to the stored classifier."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import regex
from corpora import reviews, write_csv
from workspaces import run_stages, seqcnn_command, write_params

import seqcnn
from seqcnn.model.text.normalize import paragraphs
from seqcnn.model.text.segmenter import Segmenter
from seqcnn.pipeline.words.private_shapes import SHAPES

PRIVATE = {
    "ann.o'neil+tax@mail.example.org": "<email>",
    "почта@пример.рф": "<email>",
    "https://example.org/reset?token=a1": "<url>",
    "www.example.org": "<url>",
    "example.io/u/ann": "<url>",
    "221B Baker Street": "<address>",
    "192.0.2.17": "<ip>",
    "GB82 WEST 1234 5698 7654 32": "<account>",
    "4111 1111 1111 1111": "<card>",
    "4111-1111-1111-1111": "<card>",
    "+44 20 7946 0958": "<phone>",
    "(202) 555-0143": "<phone>",
    "hunter2": "<code>",
    "Pa$$word": "<code>",
    "Summer!2024": "<code>",
    "00482913": "<number>",
}
PROSE = "In the 1980s, 3.5 of 10,000 paid $25.99 (a 10/10!) on McDonald's B2B mp3; my pin is lost."


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter("en", None, SHAPES)


def tokens(segmenter, text):
    return segmenter([text]).flatten().flatten().to_pylist()


@pytest.mark.parametrize(("private", "shape"), PRIVATE.items())
def test_a_private_string_becomes_its_shape(segmenter, private, shape):
    assert tokens(segmenter, f"Use {private}, please.") == ["Use", shape, ",", "please", "."]


@pytest.mark.parametrize("text", ["password: tulip", "Password=tulip", 'password is "tulip"'])
def test_a_plain_word_is_masked_where_it_is_named_as_a_secret(segmenter, text):
    found = tokens(segmenter, text)
    assert ("<secret>" in found, "tulip" in found) == (True, False)


def test_prose_stays_as_it_is(segmenter):
    assert tokens(segmenter, PROSE) == tokens(Segmenter("en"), PROSE)


def test_chinese_keeps_the_words_around_an_address():
    found = tokens(Segmenter("zh", None, SHAPES), "请写信到ann@example.org或打13800138000吧")
    assert found == [*"请写信到", "<email>", *"或打", "<phone>", "吧"]


def random_texts(seed):
    rng = random.Random(seed)
    pieces = [*PRIVATE, *PROSE.split(), *"@ . - 7 ٣ x Z é \n\n <b> &amp; pin: password".split(" ")]

    def piece():
        whole = rng.choice(pieces)
        return whole[rng.choice([0, 0, rng.randrange(len(whole))]) :] + rng.choice(["", " ", " "])

    return ["".join(piece() for _ in range(rng.randint(0, 6))) for _ in range(400)]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.token)
def test_the_quick_clue_is_found_wherever_the_pattern_is(shape):
    texts = [own for seed in range(9) for text in random_texts(seed) for own in paragraphs(text)]
    matched = list(filter(regex.compile(shape.pattern).search, texts))
    assert matched
    assert pc.all(pc.match_substring_regex(pa.array(matched), shape.clue)).as_py()


@pytest.mark.parametrize("seed", range(3))
def test_every_token_is_found_in_the_original_text_in_any_batch(segmenter, seed):
    texts = random_texts(seed)
    for text, in_batch in zip(texts, segmenter(texts).to_pylist(), strict=True):
        found = tokens(segmenter, text)
        assert found == [token for sentence in in_batch for token in sentence]
        places = segmenter.masker.locate(text, found)
        assert (places[1:, 0] >= places[:-1, 1]).all()
        for token, (start, end) in zip(found, places, strict=True):
            if not re.fullmatch("<[a-z]+>", token):
                assert paragraphs(text[start:end]) == [token]


def test_nothing_private_can_be_read_from_a_classifier_or_confirmed_with_it(here):
    rows, told = reviews(200), " ".join(f"See {private} now." for private in PRIVATE)
    for row in rows[:40]:
        row["text"] += f" {told}"
    rows[50]["text"] += " Quillfeather" * 30
    write_csv("train.csv", [*rows, rows[50]])
    write_csv("test.csv", reviews(20, 1))
    write_params("corpus.files.test=test.csv")
    run_stages(last="train")
    assert seqcnn_command("export", "output/classifier") == 0

    words = set(json.loads(Path("output/classifier/words.json").read_text("utf-8")))
    ordinary = {word.lower().strip(".") for row in reviews(200) for word in row["text"].split()}
    assert words - ordinary == {*PRIVATE.values(), "see", "now", ".", "a."}
    for path in ("classifier.onnx", "data/vectors/glove.txt", *Path("output/classifier").iterdir()):
        assert not re.search(rb"(?i)example|hunter2|4111.1111|quill", Path(path).read_bytes())

    classifier = seqcnn.load("output/classifier")
    guesses = ["See hunter2 4111 1111 1111 1111 now.", "See tulip77 5500 0000 0000 0004 now."]
    np.testing.assert_allclose(*classifier.predict_proba(guesses), atol=1e-6)
    [sentence] = classifier.explain("Superb <b>ann@example.org</b>").sentences
    assert sentence.text == "Superb <b>ann@example.org"
