"""All that a new part takes: this one reads the raw text, where word ids lose the capitals."""

from dataclasses import dataclass

import numpy as np
from corpora import reviews, write_csv
from workspaces import run_stages, write_params

import seqcnn
from seqcnn.model.files import read_json
from seqcnn.model.part import Part, State
from seqcnn.model.saving import storage
from seqcnn.pipeline.fitting import recipe
from seqcnn.pipeline.fitting.learner import OneShotLearner


def capitals(texts):
    """[texts, 2]: the share of them, and a constant."""
    return np.array([[sum(map(str.isupper, text)) / max(1, len(text)), 1] for text in texts])


@dataclass
class Shouting(Part):
    weights: np.ndarray

    def score(self, batch):
        return capitals(batch.texts) @ self.weights

    def save(self):
        return State({}, {"weights": self.weights})

    @classmethod
    def load(cls, state):
        return cls(**state.arrays)


class ShoutingLearner(OneShotLearner):
    @staticmethod
    def is_wanted(params):
        return True

    def learn(self, examples):
        return Shouting(np.linalg.lstsq(capitals(examples.texts), examples.targets)[0])


def test_it_trains_blends_saves_loads_and_predicts(here, monkeypatch):
    monkeypatch.setitem(storage.PARTS, "shouting", Shouting)
    monkeypatch.setitem(recipe.LEARNERS, "shouting", ShoutingLearner)
    monkeypatch.setattr("seqcnn.pipeline.stages.split._SHARD_BYTES", 3000)
    rows = reviews(400)
    for row in rows[::3]:
        row.update(text=row["text"].upper(), label="angry")
    write_csv("train.csv", rows)
    write_params("model.kind=linear")
    run_stages()

    metrics = read_json(here / "output/metrics.json")
    alone = [metrics["parts"][name]["error"] for name in ("linear", "shouting")]
    assert metrics["test"]["error"] < 0.05 < 0.25 < min(alone)
    found = seqcnn.load("output/classifier").predict(["Superb, moving.", "SUPERB, MOVING."])
    assert list(found) == ["good", "angry"]
