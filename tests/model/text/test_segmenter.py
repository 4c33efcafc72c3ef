import os
import random
import signal
import unicodedata

import pyarrow as pa
import pytest
import spacy

from seqcnn import InputError
from seqcnn.model.text import chunk_tokenizer as tokenizer
from seqcnn.model.text.chunk_rules import MAX_RUN, ChunkRules
from seqcnn.model.text.normalize import paragraphs
from seqcnn.model.text.segmenter import Segmenter
from seqcnn.pipeline.corpus.languages import check_language
from seqcnn.pipeline.execution.workers import Workers

PIECES = [
    *"The film isn't cannot gonna Mr. U.S. e.g. 3.5km $20 10% a-b http://a.b/c?d=1 :) <3".split(),
    *"""" ' ( ) ... . . ! ? ?! , ; -- ¿Qué señor l'été z.B. Москва 很好。 😀 … ”""".split(),
    *("EE. UU.", "в т.ч.", "\n", "\n\n", "<br />", "&amp;", "\u00a0", "e\u0301"),
]


@pytest.fixture(scope="module")
def english():
    return Segmenter("en")


def sentences(segmenter, text):
    return [" ".join(sentence) for sentence in segmenter([text]).to_pylist()[0]]


def random_texts(seed, count=150):
    rng = random.Random(seed)
    return [
        "".join(
            rng.choice(PIECES) + rng.choice(["", " ", " ", " "]) for _ in range(rng.randint(0, 30))
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize("language", ["en", "es", "de", "ru", "zh", "xx"])
def test_it_matches_stock_spacy_on_normalised_text(language):
    stock, texts = spacy.blank(language), random_texts(language)
    stock.add_pipe("sentencizer")
    expected = [
        [[token.text for token in s] for part in paragraphs(text) for s in stock(part).sents]
        for text in texts
    ]
    assert Segmenter(language)(texts).to_pylist() == expected


@pytest.mark.parametrize("language", "en de pt fr nl ca fi id".split())
def test_chunks_of_one_pattern_are_cut_as_spacy_cuts_each(language):
    nlp, rng = spacy.blank(language), random.Random(language)
    rules = ChunkRules(nlp)
    own = sorted(rules.special_cases | rules._spelt_out)
    plain = "walk Known NATO qqqq qqqqq com http :// www. @ - - . . , ' 's / 12 %s $ ( ) é".split()
    for _ in range(3000):
        pieces = (
            rng.choice(own if rng.random() < 0.2 else plain) for _ in range(rng.randint(2, 5))
        )
        chunk = "".join(pieces).translate(dict.fromkeys(map(ord, " \t\n\xa0"))) + rng.choice(".!a")
        assert rules(chunk).split("\n") == [token.text for token in nlp.tokenizer(chunk)]
    assert rules._templates or language == "fr"  # Its rules match whole words by their parts.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was dull.<br /><br />The end was good.", ["It was dull .", "The end was good ."]),
        ("<p>Tom &amp; <i>Jer</i>ry</p><P class='x'>Yes", ["Tom & Jerry", "Yes"]),
        ("a < b and c > d <3 <IBM> this&nothing", ["a < b and c > d <3 < IBM > this&nothing"]),
        ("A title\r\n \r\nHard\r\nwrapped\tprose", ["A title", "Hard wrapped prose"]),
        ("cafe\u0301\u00a0au\u200blait\x00 x \ud83d", ["café au lait x \ufffd"]),
        (" \n<br>", []),
    ],
)
def test_text_as_it_comes(english, text, expected):
    assert sentences(english, text) == expected


def test_spacy_never_sees_a_long_unbroken_run(english):
    text = "wow" + "!" * 100_000 + "x" * 5000
    tokens = english([text]).flatten().flatten().to_pylist()
    assert "".join(tokens) == text
    assert max(map(len, tokens)) <= MAX_RUN


def test_a_document_of_two_million_characters_is_read(english):
    assert len(english(["Not so long. " * 160_000])[0]) == 160_000


def test_an_endless_stream_of_new_words_leaves_nothing_behind(monkeypatch):
    monkeypatch.setattr(tokenizer, "_MAX_REMEMBERED_CHARACTERS", 5000)
    nlp = spacy.blank("en")
    tokenize, strings = tokenizer.ChunkTokenizer(nlp), len(nlp.vocab.strings)
    for batch in range(20):
        tokenize([" ".join(f"new{batch}x{n}," for n in range(200))])
    assert len(nlp.vocab.strings) == strings
    assert len(tokenize._remembered) < 1000


@pytest.mark.parametrize("seed", range(3))
def test_tokens_are_found_in_the_original_text(english, seed):
    for text in random_texts(seed, 50):
        tokens = english([text]).flatten().flatten().to_pylist()
        for token, (start, end) in zip(tokens, english.masker.locate(text, tokens), strict=True):
            assert unicodedata.normalize("NFC", text[start:end].replace("&amp;", "&")) == token


def test_a_trained_pipeline_is_used_by_name(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "bare")
    nlp.add_pipe("sentencizer", config={"punct_chars": [";"]})
    nlp.to_disk(tmp_path / "semicolons")
    segmenter = Segmenter("en", str(tmp_path / "semicolons"))
    assert sentences(segmenter, "One. Two; three\n\nFour") == ["One . Two ;", "three", "Four"]
    assert sum(map(len, segmenter(["word " * 250_000]).to_pylist()[0])) == 250_000
    for name, message in [
        (tmp_path / "bare", "does not mark sentences"),
        ("nope", "spacy download"),
    ]:
        with pytest.raises(InputError, match=message):
            Segmenter("en", str(name))


def test_an_unknown_language_is_named():
    with pytest.raises(InputError, match=r"corpus\.language"):
        Segmenter("klingon")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("zh", "房间很干净，服务也很好。"),
        ("ja", "とても面白い映画でした。"),
        ("th", "หนังเรื่องนี้สนุกมาก"),
    ],
)
def test_text_without_spaces_needs_its_own_language(code, text):
    check_language(pa.array([text]), code)
    check_language(
        pa.array([f"They wrote {text} on the wall of the old house, which we liked."]), "en"
    )
    with pytest.raises(InputError, match=f"corpus.language to {code}"):
        check_language(pa.array([text]), "en")


@pytest.mark.parametrize("end", ["。", ""])
def test_a_long_japanese_paragraph_is_read_whole(end):
    text = f"とても面白い映画でした{end}" * 1600
    [sentences] = Segmenter("ja")([text]).to_pylist()
    assert "".join(map("".join, sentences)) == text
    assert len(sentences) == (1600 if end else 1)


def work(job):
    if job == "shard killed":
        os.kill(os.getpid(), signal.SIGKILL)
    return 1 / (job != "shard raising")


@pytest.mark.parametrize("job", ["shard killed", "shard raising"])
def test_a_failing_worker_names_its_shard(job):
    with pytest.raises(InputError, match=job):
        list(Workers(2).map(work, [job, "shard fine"]))
