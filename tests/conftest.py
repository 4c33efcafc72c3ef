import os

# pytest-xdist gives each core a process, and threads that spin for a busy core crawl.
os.environ.update(OMP_NUM_THREADS="1", NUMBA_NUM_THREADS="1", DVC_NO_ANALYTICS="1")

import shutil
from unittest import mock

import pytest
from corpora import reviews, write_csv
from playwright.sync_api import sync_playwright
from workspaces import run_stages, write_params

import seqcnn


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def _trained(folder, rows, *assignments):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_csv("train.csv", rows)
        write_params(*assignments)
        run_stages()
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A workspace in which every stage has run."""
    return _trained(tmp_path_factory.mktemp("trained"), reviews(400))


@pytest.fixture(scope="session")
def trained_multilabel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multilabel")
    return _trained(folder, reviews(500, multilabel=True), "corpus.label_separator=;")


@pytest.fixture(scope="session")
def long_run(tmp_path_factory):
    """A finished workspace in which segment, glove and train last long enough to be killed."""
    sizes = "glove.dim=200", "glove.epochs=40", "train.min_epoch_steps=100"
    with mock.patch("seqcnn.pipeline.stages.split._SHARD_BYTES", 400):
        return _trained(tmp_path_factory.mktemp("long"), reviews(800), *sizes)


@pytest.fixture(scope="session")
def model(trained):
    return trained / "output/classifier"


@pytest.fixture(scope="session")
def classifier(model):
    return seqcnn.load(model)


@pytest.fixture
def page():
    """A page of headless Chromium. The test fails if it asks for anything beyond this machine."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, outside = browser.new_page(viewport={"width": 1280, "height": 900}), []

        def refuse(route):
            outside.append(route.request.url)
            route.abort()

        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), refuse)
        yield page
        browser.close()
    assert not outside
