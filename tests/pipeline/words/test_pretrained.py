import gzip

import numpy as np
import pytest
import spacy

from seqcnn import InputError
from seqcnn.pipeline.config.params import Channel
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.embeddings import Embeddings
from seqcnn.pipeline.words.vectors import WordVectors, read_pretrained

LINES = "The 1 2\n. . . 3 4\n.\u00a0.\u00a0. 5 6 \nthe 7 8\nrare 9 10\n"


@pytest.mark.parametrize("first_line", ["", "5 2\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_files_load_up_to_the_commonest_words(first_line, pack, tmp_path):
    (tmp_path / "v").write_bytes(pack((first_line + LINES).encode()))
    found = read_pretrained(str(tmp_path / "v"), 4)
    assert found.words == ["The", ". . .", ".\u00a0.\u00a0.", "the"]
    assert found.vectors.ravel().tolist() == [1, 2, 3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize("bad", ["b 1", "b 1 x", "b 1 nan"])
def test_a_bad_line_is_named(bad, tmp_path):
    (tmp_path / "v").write_text(f"a 1 2\n{bad}\n")
    with pytest.raises(InputError, match="line 2"):
        read_pretrained(str(tmp_path / "v"), 9)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "v.gz").write_bytes(gzip.compress(LINES.encode())[:-12])
    with pytest.raises(InputError, match="damaged or cut short"):
        read_pretrained(str(tmp_path / "v.gz"), 9)


def test_a_spacy_model_gives_its_vectors(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "none")
    nlp.vocab.reset_vectors(shape=(3, 4))
    for number, word in enumerate(["the", "cat", "sat"]):
        nlp.vocab.vectors.add(
            nlp.vocab.strings.add(word), vector=np.full(4, number), row=2 - number
        )
    nlp.to_disk(tmp_path / "some")
    found = read_pretrained(str(tmp_path / "some"), 2)
    assert (found.words, found.vectors[:, 0].tolist()) == (["the", "cat"], [0, 1])
    with pytest.raises(InputError, match="no table of word vectors"):
        read_pretrained(str(tmp_path / "none"), 2)


def test_each_channel_has_its_own_coverage(tmp_path):
    (tmp_path / "v").write_text(LINES)
    counts = WordCounts(["the", "film", "twice", "once"], np.array([10, 7, 2, 1]), np.arange(4) < 3)
    glove = WordVectors(["the", "film"], np.eye(2, dtype=np.float32))
    channels = {"own": Channel(), "other": Channel(source=str(tmp_path / "v"), whiten=None)}
    lexicon = Embeddings.build(counts, {"glove": glove}, channels, lowercase=True)

    assert [lexicon.coverage(counts, name) for name in channels] == [17 / 20, 10 / 20]
    assert lexicon.vocabulary.ids(counts.words).tolist() == [1, 2, 3, 0]
    table, rows = lexicon.channels["other"]
    assert table[rows[lexicon.vocabulary.ids(["the", "rare"])]].tolist() == [[7, 8], [9, 10]]
    assert not rows[lexicon.vocabulary.ids(["film", "never"])].any()


def test_whitening_evens_out_the_spread():
    vectors = (np.random.default_rng(0).normal(size=(500, 3)) * [9, 3, 1] + 5).astype(np.float32)
    glove = WordVectors([f"w{n}" for n in range(500)], vectors)
    counts = WordCounts(glove.words, np.full(500, 5), np.ones(500, bool))
    lexicon = Embeddings.build(counts, {"glove": glove}, {"own": Channel(whiten=1.0)}, True)
    table, _ = lexicon.channels["own"]
    covariance = np.cov(table[1:].T)
    np.testing.assert_allclose(covariance / covariance[0, 0], np.eye(3), atol=1e-3)
