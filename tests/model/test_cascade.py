"""When a costly part is asked, and whether it is kept."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from corpora import ONE_OF_TWO, examples_of

from seqcnn.model.blend import CHEAP, WHOLE
from seqcnn.model.cascade import Cascade
from seqcnn.pipeline.fitting.weighing import Weigher

COUNT = 3000


@dataclass
class Known:
    scores: np.ndarray
    cost: float
    asked: list = field(default_factory=list)

    def score(self, batch):
        self.asked += batch.rows.tolist()
        return self.scores[batch.rows]

    def operations(self, batch):
        return np.full(len(batch), self.cost)


def weighed(costly_skill, operations=np.inf, count=COUNT):
    rng = np.random.default_rng(0)
    targets = np.eye(2, dtype=bool)[rng.integers(2, size=count)]
    held = examples_of([[[1]]] * count, targets)
    parts = {
        name: Known(skill * targets + rng.normal(size=targets.shape), cost)
        for name, skill, cost in [("costly", costly_skill, 1.0), ("cheap", 2.2, 0.0)]
    }
    found = Weigher(ONE_OF_TWO, np.zeros(2), operations)([(parts, held)], dict.fromkeys(parts, 1.0))
    return parts, held, found


def error(logits, held):
    return np.mean(logits.argmax(1) != held.targets.argmax(1))


def test_few_documents_are_asked_about_and_little_is_lost():
    parts, held, found = weighed(2.2)
    cascade = Cascade(ONE_OF_TWO, parts, found.blends)
    parts["costly"].asked.clear()
    logits = cascade.logits(held)
    assert 0.1 < len(parts["costly"].asked) / COUNT < 0.5
    always = found.blends[WHOLE].logits({name: part.scores for name, part in parts.items()})
    assert error(logits[WHOLE], held) < error(always, held) + 0.004 < error(logits[CHEAP], held) / 2
    np.testing.assert_allclose(logits[WHOLE], found.logits, atol=1e-5)
    for row in range(30):
        np.testing.assert_array_equal(cascade.logits(held.only([row]))[WHOLE], logits[WHOLE][[row]])


@pytest.mark.parametrize("operations", [100, 250])
def test_the_time_caps_how_many_are_asked_about(operations):
    parts, held, found = weighed(2.2, operations)
    assert len(parts["costly"].asked) == operations
    assert np.isfinite(found.logits).all()
    Cascade(ONE_OF_TWO, parts, found.blends).logits(held)
    assert len(parts["costly"].asked) == 2 * operations


def test_a_small_dev_set_cannot_show_that_not_asking_is_safe():
    assert weighed(2.2, count=100)[2].blends[CHEAP].enough == 1


def test_a_costly_part_that_adds_nothing_is_left_out():
    assert set(weighed(0.0)[2].blends) == {WHOLE, "cheap"}
