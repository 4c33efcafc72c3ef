"""Which stages a change reruns, where DVC itself cannot tell."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from corpora import reviews, write_csv
from workspaces import ROOT, run, run_stages, write_params

from seqcnn import InputError
from seqcnn.pipeline import fingerprints


@pytest.fixture(autouse=True)
def _workspace(here):
    write_csv("train.csv", reviews(9))
    write_params()


def changed_by(change, check=lambda: run_stages(last="check")):
    def stored():
        check()
        return {path.name: path.read_text() for path in Path("data/fingerprints").iterdir()}

    before = stored()
    change()
    return {stage for stage, now in stored().items() if now != before[stage]}


def test_the_order_of_label_ranges():
    write_params('corpus.labels={">1": a, ">3": b}')
    assert changed_by(lambda: write_params('corpus.labels={">3": b, ">1": a}')) == {"ingest"}


def test_a_release_of_spacy(monkeypatch):
    version = fingerprints._version

    def upgrade():
        monkeypatch.setattr(fingerprints, "_version", lambda n: version(n) + "1" * (n == "spacy"))

    changed = changed_by(upgrade)
    assert "segment" in changed
    assert not changed & {"ingest", "split"}


@pytest.mark.parametrize(
    ("name", "old", "new", "stages"),
    [
        ("pipeline/report/report.html", "<h2>Rows", "<h2>The rows", {"evaluate"}),
        ("pipeline/params.py", "Passes over the pairs.", "Passes.", set()),
        ("model/settings.py", "Documents in a step.", "Documents.", set()),
        ("pipeline/params.py", "setting(10, ", "setting(11, ", {"glove"}),
    ],
)
def test_a_release_of_seqcnn(name, old, new, stages, here):
    package = here / "site/seqcnn"
    for source, target in (("app", ""), ("model", "model"), ("pipeline", "pipeline")):
        shutil.copytree(ROOT / source, package / target, ignore=shutil.ignore_patterns("*.nb?"))
    Path("params.yaml").write_text(Path("params.yaml").read_text().replace("  window: 10\n", ""))

    def edit():
        text = (package / name).read_text()
        assert old in text
        (package / name).write_text(text.replace(old, new))

    def check():
        run(here, sys.executable, "-m", "seqcnn", "stage", "check", PYTHONPATH=str(package.parent))

    assert changed_by(edit, check) == stages


@pytest.mark.parametrize("name", ["data/texts/mine.csv", "output/suspect_labels.csv"])
def test_an_input_that_a_stage_would_replace_is_refused(name):
    Path(name).parent.mkdir(parents=True)
    write_csv(name, reviews(9))
    write_params(f"corpus.files.train_2={json.dumps(name)}")
    with pytest.raises(InputError, match="is an input, but each run may replace"):
        run_stages(last="check")
