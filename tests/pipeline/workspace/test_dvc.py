"""Real DVC on a workspace, with the package installed from its wheel."""

import json
import shutil
import sys

import pytest
from corpora import reviews, write_csv
from workspaces import ROOT, copy_package, edit_params, init_small, run, stages_run

TRAIN = "data/my $reviews[1].csv"


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dvc")
    (folder / "data").mkdir()
    write_csv(folder / TRAIN, reviews(200))
    write_csv(folder / "data/test.csv", reviews(50, 1))
    (folder / "model.py").write_text("raise SystemExit('the user\\'s own model.py was imported')")
    init_small(folder, "--train", folder / TRAIN, "--test", folder / "data/test.csv")
    assert len(stages_run(run(folder, "dvc", "repro"))) == 14
    return folder


@pytest.fixture
def folder(reproduced, tmp_path):
    return shutil.copytree(reproduced, tmp_path / "workspace")


def test_only_the_stages_that_a_param_touches_run_again(folder):
    edit_params(folder, "runtime.workers=1")
    assert stages_run(run(folder, "dvc", "repro")) == []
    edit_params(folder, "train.epochs=1")
    assert stages_run(run(folder, "dvc", "repro")) == ["train", "evaluate"]


def test_a_corrected_label_and_another_test_file_do_not_retrain_glove(folder):
    rows = reviews(200)
    rows[0]["label"] = "odd" if rows[0]["label"] != "odd" else "bad"
    write_csv(folder / TRAIN, rows)
    write_csv(folder / "data/other.csv", reviews(40, 2))
    files = {"train": TRAIN, "test": "data/other.csv"}
    edit_params(folder, f"corpus={json.dumps({'files': files})}")
    edit_params(folder, "corpus.labels={3: null, other: 4}")  # DVC cannot hash such keys.
    ran = stages_run(run(folder, "dvc", "repro", "glove"))
    assert "split" in ran
    assert "glove" not in ran


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("train.epocs=1", "Did you mean train.epochs?"),
        ("corpus.files.train=no.csv", "no.csv does not exist"),
    ],
)
def test_bad_input_gets_one_message_and_keeps_the_classifier(folder, assignment, message):
    edit_params(folder, assignment)
    [error] = [
        line
        for line in run(folder, "dvc", "repro", fails=True).splitlines()
        if line.startswith("Error")
    ]
    assert message in error
    assert (folder / "output/classifier/classifier.json").exists()


def test_experiments_plots_and_a_remote(folder, tmp_path):
    git = "git", "-c", "user.name=test", "-c", "user.email=test@localhost"
    run(folder, "dvc", "remote", "add", "--default", "store", tmp_path / "store")
    run(folder, "dvc", "add", "data/test.csv", TRAIN)
    run(folder, *git, "add", ".")
    run(folder, *git, "commit", "-m", "Train")
    run(folder, "dvc", "push")
    run(tmp_path, "git", "clone", folder, "clone")
    run(tmp_path / "clone", "dvc", "pull")
    for name in ("output/classifier/network.safetensors", "output/metrics.json", "data/test.csv"):
        assert (tmp_path / "clone" / name).read_bytes() == (folder / name).read_bytes()
    assert stages_run(run(tmp_path / "clone", "dvc", "repro")) == []

    identity = {
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    ran = stages_run(
        run(folder, "dvc", "exp", "run", "-S", "glove.dim=10", "-n", "small", **identity)
    )
    assert ran == ["glove", "channels", "train", "evaluate"]
    assert (folder / "data/vectors/glove.txt").read_text().split()[1] == "10"
    table = run(folder, "dvc", "exp", "show", "--csv")
    assert all(word in table for word in ("small", "test.error", "glove.dim"))
    assert "WARNING" not in run(folder, "dvc", "plots", "show")
    assert (folder / "dvc_plots/index.html").read_text().count("vegaEmbed(") == 7


def test_the_wheel_works_and_an_upgrade_reruns_only_the_stages_that_it_changes(folder, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("app", "model", "pipeline", "src"):
        ignored = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=ignored)
    for name in ("pyproject.toml", "README.md", "dvc.yaml"):
        shutil.copy(ROOT / name, source)
    pip = "install", "--no-deps", "--no-build-isolation", "--no-index", "--target", site, source
    run(tmp_path, sys.executable, "-m", "pip", *pip)

    def files(package):
        return {
            p.relative_to(package) for p in package.rglob("*.*") if "__pycache__" not in p.parts
        }

    assert files(site / "seqcnn") == files(copy_package(tmp_path / "whole"))
    run(tmp_path, "seqcnn", "init", "fresh", "--preset", "offline", PYTHONPATH=str(site))
    assert (tmp_path / "fresh/dvc.yaml").read_text() == (ROOT / "dvc.yaml").read_text()

    with (site / "seqcnn/pipeline/words/padding.py").open("a") as file:
        file.write("# A later release.\n")
    assert stages_run(run(folder, "dvc", "repro", PYTHONPATH=str(site))) == ["padding"]
