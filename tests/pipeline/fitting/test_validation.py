"""Choosing and calibrating where dev is too small."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from corpora import sentence, write_csv
from workspaces import run_stages, write_params

from seqcnn.pipeline.corpus.holdout import folds_of


@pytest.mark.parametrize("seed", range(4))
def test_folds_share_out_each_class_and_keep_copies_together(seed):
    rng = np.random.default_rng(seed)
    links = np.r_[np.arange(200), rng.integers(200, size=50)]
    targets = np.eye(10, dtype=bool)[rng.integers(10, size=200)][links]
    folds = np.array(folds_of(targets, links, 5))
    assert (folds.sum(0) == 1).all()
    assert (folds == folds[:, links]).all()
    assert np.ptp(folds[:, :200] @ targets[:200].astype(int), axis=0).max() <= 1


def test_with_3_rows_a_class_cross_validation_gives_honest_confidence(here, capsys):
    rng = random.Random(0)

    def rows(each):
        """Of a text's three cues, each is its own class's only two times in three."""
        return [
            {"text": sentence(rng, *(f"c{rng.choice([n, n, rng.randrange(60)])}" for _ in "123"))}
            | {"label": f"class {n}"}
            for n in range(60)
            for _ in range(each)
        ]

    write_csv("train.csv", rows(3))
    write_csv("test.csv", rows(20))
    write_params("corpus.files.test=test.csv", "train.min_dev=100")
    run_stages()
    assert "cross-validation chooses" in capsys.readouterr().err
    metrics = json.loads(Path("output/metrics.json").read_text())
    assert metrics["dev"]["documents"] == 180
    assert 0.1 < metrics["test"]["error"] < 0.5
    assert metrics["test"]["ece"] < 0.1
