"""Which stages a change reruns, where DVC itself cannot tell."""

import json
import re
import sys
from pathlib import Path

import grimp
import pytest
from corpora import reviews, write_csv
from workspaces import copy_package, run, run_stages, write_params

from seqcnn import InputError
from seqcnn.pipeline.config.params import Corpus, Params, Pretrained
from seqcnn.pipeline.workspace import fingerprints
from seqcnn.pipeline.workspace.graph import STAGES, Stage
from seqcnn.pipeline.workspace.job import Job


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


def test_a_fingerprint_covers_every_module_that_its_stage_can_import():
    imports = grimp.build_graph("seqcnn", cache_dir=None)
    for name in STAGES:
        module = f"seqcnn.pipeline.stages.{name}"
        needed = imports.find_upstream_modules(module) - fingerprints._SCHEMAS
        assert {fingerprints._read(own)[0] for own in needed} <= set(fingerprints._sources(module))


def test_a_stage_reads_only_the_params_that_it_declares(monkeypatch):
    """Or a change to another would not rerun it."""
    write_csv("train.csv", reviews(100))
    write_params("language_model={enabled: true, dim: 4, epochs: 1}", "compare.kinds=[lda]")
    run_job, read, undeclared = Job.run, set(), set()
    unwatched = Params.__module__, Stage.__module__, "dataclasses"

    def record(kind, prefix):
        def get(own, name):
            reader = sys._getframe(1).f_globals["__name__"]
            if name in kind.__dataclass_fields__ and reader not in unwatched:
                read.add(prefix + name)
            return object.__getattribute__(own, name)

        monkeypatch.setattr(kind, "__getattribute__", get)

    def run_and_compare(job):
        declared = {"runtime", *job.stage.values()}
        read.clear()
        run_job(job)
        read.difference_update({"corpus", "pretrained"})
        keys = (key for key in read if not declared & {key, key.partition(".")[0]})
        undeclared.update((job.stage.name, key) for key in keys)

    run_stages(last="check")
    record(Params, "")
    record(Corpus, "corpus.")
    record(Pretrained, "pretrained.")
    monkeypatch.setattr(Job, "run", run_and_compare)
    run_stages("ingest")
    assert read
    assert undeclared == {("train", "corpus.files")}  # To say which made it.


def test_a_release_of_spacy(monkeypatch):
    version = fingerprints._version

    def upgrade():
        monkeypatch.setattr(fingerprints, "_version", lambda n: version(n) + "1" * (n == "spacy"))

    changed = changed_by(upgrade)
    assert "segment" in changed
    assert not changed & {"vocabulary", "padding"}


@pytest.mark.parametrize(
    ("name", "old", "new", "stages"),
    [
        ("pipeline/evaluation/report/report.html", "<h2>Rows", "<h2>The rows", {"evaluate"}),
        ("pipeline/config/params.py", "Passes over the pairs of words.", "Passes.", set()),
        ("model/settings.py", "Documents in a training step.", "Documents.", set()),
        ("pipeline/config/params.py", "setting(10, ", "setting(11, ", {"glove"}),
    ],
)
def test_a_release_of_seqcnn(name, old, new, stages, here):
    package = copy_package(here / "site/seqcnn")
    Path("params.yaml").write_text(re.sub("  window: .*\n", "", Path("params.yaml").read_text()))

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
