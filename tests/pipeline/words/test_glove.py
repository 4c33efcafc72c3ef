import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from corpora import documents_of, random_ids, reviews, write_csv
from workspaces import run_stages, write_params

from seqcnn import InputError
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.pipeline.config.params import Glove, Runtime
from seqcnn.pipeline.execution.workers import Workers
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.glove import learn_vectors
from seqcnn.pipeline.words.glove.bands import band_count
from seqcnn.pipeline.words.glove.counting import count_pairs
from seqcnn.pipeline.words.glove.training import BIAS, GloveModel
from seqcnn.pipeline.words.vectors import WordVectors

WORDS = 150


BANDS = band_count(WORDS)


def count(nested, window, folder):
    corpus, settings = [documents_of(nested[:3]), documents_of(nested[3:])], Glove(window=window)
    return count_pairs(corpus, WORDS, settings, Workers(1), Checkpoints(folder))


def tile(bands, row, column):
    pairs = bands[row].tile(column).tolist()
    return [(word * BANDS + row, context * BANDS + column, n) for word, context, n in pairs]


@pytest.mark.parametrize("seed", range(6))
def test_counts_match_a_slow_count(seed, tmp_path):
    nested, window, expected = random_ids(seed, 40, WORDS + 30), 1 + 2 * seed, Counter()
    for document in nested:
        kept = [word for sentence in document for word in sentence if word < WORDS]
        for i, word in enumerate(kept):
            for j, context in enumerate(kept):
                if 0 < abs(i - j) <= window:
                    expected[word, context] += 1 / abs(i - j)

    bands, found = count(nested, window, tmp_path), {}
    for row, column in np.ndindex(BANDS, BANDS):
        for word, context, weight in tile(bands, row, column):
            assert (word, context) not in found
            found[word, context] = weight
    assert found == pytest.approx(expected, rel=1e-6)


def test_updates_and_cost_match_slow_adagrad(tmp_path):
    settings, bands = (
        Glove(dim=7, x_max=2.0, epochs=2, learning_rate=0.2),
        count(random_ids(0, 60, WORDS), 3, tmp_path),
    )
    model = GloveModel(WORDS, settings)
    rows = model.rows.swapaxes(1, 2).reshape(2, -1, model.rows.shape[-1]).astype(float)
    vectors, biases = rows[..., :7], rows[..., BIAS]
    squares, bias_squares, costs = np.ones_like(biases), np.ones_like(biases), []
    for shift in model.diagonals(epoch=2):
        for row in range(BANDS):
            for word, context, weight in tile(bands, row, (row + shift) % BANDS):
                both = [0, 1], [word, context]
                error = (
                    vectors[0, word] @ vectors[1, context] + biases[both].sum() - math.log(weight)
                )
                importance = min(1, weight / 2) ** 0.75
                costs.append(importance * error**2 / 2)
                gain = (vectors[both][::-1] ** 2).sum(1) @ squares[both] ** -0.5
                step = min(0.1 * importance, 1 / gain) * error
                steps = step * vectors[both][::-1]
                vectors[both] -= steps / np.sqrt(squares[both])[:, None]
                biases[both] -= step / np.sqrt(bias_squares[both])
                squares[both] += (steps**2).mean(1)
                bias_squares[both] += step**2

    with ThreadPoolExecutor(2) as threads:
        assert model.train_epoch(2, bands, threads) == pytest.approx(np.mean(costs), rel=1e-4)
    np.testing.assert_allclose(model.vectors(), vectors.sum(0)[:WORDS], atol=1e-5)


def learn(workers=1, **settings):
    counts = WordCounts([f"w{n}" for n in range(WORDS)], np.full(WORDS, 9), np.ones(WORDS, bool))
    corpus = [documents_of(random_ids(0, 200, WORDS))]
    with TemporaryDirectory() as folder:
        where = Runtime(workers=workers), Checkpoints(Path(folder))
        return learn_vectors(corpus, counts, Glove(dim=8, epochs=3, **settings), *where)


def test_the_cost_falls_and_any_number_of_threads_gives_the_same_bits():
    (one, costs), (five, _) = learn(1), learn(5)
    assert costs == sorted(costs, reverse=True)
    assert one.vectors.tobytes() == five.vectors.tobytes()


def test_the_highest_rate_still_converges():
    _, costs = learn(learning_rate=1.0)
    assert costs[-1] < learn()[1][0]


def test_a_min_count_that_gives_no_vectors_is_named():
    with pytest.raises(InputError, match=r"glove\.min_count"):
        learn(min_count=10)


def test_the_text_file_keeps_the_rules_of_word2vec_s_format(here):
    """A line of two counts, then for each word a line of fields with one space between."""
    write_csv("train.csv", [row | {"text": row["text"] + " En EE. UU. sí"} for row in reviews(60)])
    write_params("corpus.language=es")
    run_stages(last="glove")
    text = (here / "data/vectors/glove.txt").read_bytes().decode()
    ours = WordVectors.open(here / "data/vectors/glove.arrow")
    assert "ee._uu." in ours.words
    header, *lines = (line.split(" ") for line in text.removesuffix("\n").split("\n"))
    assert tuple(map(int, header)) == ours.vectors.shape
    assert [word for word, *_ in lines] == ours.words
    assert len(text.split()) == 2 + len(lines) * (1 + int(header[1]))
    np.testing.assert_array_equal(np.array([line[1:] for line in lines], np.float32), ours.vectors)
