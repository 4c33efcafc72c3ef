import json
from itertools import product

import pyarrow.parquet as pq
import pytest
from corpora import documents_of, random_ids

from seqcnn.model.text.documents import Limits
from seqcnn.pipeline.config.params import Padding
from seqcnn.pipeline.words.padding import choose_limits, word_loss


def recount(nested, sentences, words):
    kept = sum(len(sentence[:words]) for document in nested for sentence in document[:sentences])
    return 1 - kept / sum(len(sentence) for document in nested for sentence in document)


@pytest.mark.parametrize("seed", range(20))
def test_the_sizes_are_the_smallest_that_lose_little_enough(seed):
    nested, most = random_ids(seed, 30), [0.013, 0.11, 0.31, 0.53][seed % 4]
    limits = choose_limits(documents_of(nested), Padding(max_word_loss=most))
    loss = recount(nested, limits.sentences, limits.words)
    assert word_loss(documents_of(nested), limits) == pytest.approx(loss)
    assert loss < most
    areas = [s * w for s, w in product(range(1, 6), range(1, 10)) if recount(nested, s, w) < most]
    assert limits.sentences * limits.words == min(areas)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"sentences": 2, "words": 3}, Limits(2, 3)),
        ({"sentences": 1}, Limits(1, 9)),
        ({"words": 2}, Limits(5, 2)),
        ({"max_word_loss": 0}, Limits(5, 9)),
    ],
)
def test_sizes_set_by_hand_are_obeyed(given, expected):
    assert choose_limits(documents_of(random_ids(0, 50)), Padding(**given)) == expected


def test_the_reported_loss_matches_a_recount_of_the_shards(trained):
    nested = pq.read_table(trained / "data/shards/train")["sentences"].to_pylist()
    padding = json.loads((trained / "data/padding.json").read_text())
    assert padding["word_loss"] == pytest.approx(
        recount(nested, padding["sentences"], padding["words"])
    )
    assert 0 < padding["word_loss"] < 0.01
    histogram = json.loads((trained / "output/plots/words.json").read_text())
    assert sum(row["sentences"] for row in histogram) == sum(map(len, nested))
