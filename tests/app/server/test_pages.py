"""The server, its page and the report, over HTTP and in Chromium."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from corpora import sentence, write_csv
from playwright.sync_api import expect
from workspaces import eventually, free_port, run_stages, start, write_params

from seqcnn.server.api import MAX_BYTES, MAX_TEXTS

SCRIPT = "</pre></svg><script>document.title='run'</script>"


@pytest.fixture(scope="module")
def client(model):
    port = free_port()
    server = start(model, "seqcnn", "serve", model, "--port", port)

    def healthy():
        with suppress(httpx.TransportError):
            return client.get("/health").is_success

    with (
        server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):
        eventually(healthy)
        yield client
        server.terminate()


def test_the_server_agrees_with_the_library(client, classifier):
    texts = ["", "Superb and moving.", "Tedious. " * 2000]
    found = client.post("/predict", json={"texts": texts}).json()["predictions"]
    assert [row["label"] for row in found] == list(classifier.predict(texts))
    assert [row["empty"] for row in found] == [True, False, False]
    assert [row["needs_review"] for row in found] == list(classifier.needs_review(texts))
    assert client.get("/health").json()["files"] == classifier.about["files"]
    for row, expected in zip(found, classifier.predict_proba(texts), strict=True):
        assert list(row["probabilities"].values()) == pytest.approx(expected, abs=1e-4)
    assert set(client.get("/openapi.json").json()["paths"]) == {"/predict", "/explain", "/health"}


def test_a_small_request_is_answered_while_a_large_one_runs(client):
    with ThreadPoolExecutor(1) as thread:
        large = thread.submit(client.post, "/predict", json={"texts": ["A. b! " * 800_000]})
        answered = 0
        while not large.done():
            answered += client.post("/predict", json={"texts": ["Dull."]}).is_success
    assert large.result().is_success
    assert answered > 20  # In one queue, only those that came before the large one had arrived.


def test_half_an_emoji_is_answered(client):
    headers = {"Content-Type": "application/json"}
    assert client.post("/predict", content=rb'{"texts": ["x \ud83d"]}', headers=headers).is_success
    assert client.post("/explain", content=rb'{"text": "x \ud83d"}', headers=headers).is_success


@pytest.mark.parametrize(
    ("path", "request_", "status", "reason"),
    [
        ("/predict", {"json": {"text": "a"}}, 422, "texts: Field required"),
        ("/predict", {"json": {"texts": ["a", None]}}, 422, "texts.1"),
        ("/predict", {"json": {"texts": ["a"] * (MAX_TEXTS + 1)}}, 422, f"at most {MAX_TEXTS}"),
        ("/predict", {"content": b"\xff{"}, 422, "application/json"),
        ("/predict", {"content": iter([b" " * MAX_BYTES, b" "])}, 413, "bytes"),
        ("/explain", {"json": {"text": "a", "label": "b"}}, 422, "not one of the classes"),
        ("/predict", {"json": {"texts": []}, "headers": {"Host": "other.test"}}, 400, "host"),
    ],
)
def test_a_bad_request_is_told_why(client, path, request_, status, reason):
    response = client.post(path, **request_)
    assert (response.status_code, reason in response.text) == (status, True), response.text


def test_the_page_marks_a_pasted_text_and_runs_none_of_it(client, page):
    text = f"😀 The plot {SCRIPT}. It was dreadful and boring."
    page.goto(str(client.base_url))
    page.get_by_label("Text").fill(text)
    page.get_by_role("button").click()
    expect(page.locator("#label")).to_contain_text("bad (", timeout=60_000)
    assert page.locator("#marked").text_content() == text
    expect(page.locator("mark").last).to_have_text("It was dreadful and boring.")
    assert page.title() == "seqcnn"


def test_the_report_holds_90_classes_and_runs_nothing(here, page):
    rng, names = random.Random(0), [SCRIPT, "$x^$", *(f"topic {n}" for n in range(88))]
    rows = [
        {"text": f"{sentence(rng, f'cue{n}')} {SCRIPT}", "label": name}
        for n, name in enumerate(names)
        for _ in range(30 if n < 2 else 8)
    ]
    write_csv("train.csv", [*rows, rows[-1] | {"label": SCRIPT}])
    write_csv("test.csv", [*rows[::3], rows[-1] | {"label": SCRIPT}])
    write_params("corpus.files.test=test.csv", "train.epochs=1", "train.min_epoch_steps=1")
    run_stages()

    page.goto((here / "output/report.html").as_uri())
    assert page.title() == "seqcnn report"
    assert (page.locator("script").count(), page.locator("svg").count()) == (0, 5)
    assert page.locator("h2:has-text('Classes') + div tr").count() == 91
    expect(page.locator("article").first).to_contain_text(SCRIPT)
    expect(page.locator("h2:has-text('by itself') + p")).to_contain_text("The target is 95.0%")
    expect(page.locator("h2:has-text('more labels') + p")).to_contain_text("Doubling them from")
    assert page.locator("article mark").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "<script" not in (here / "output/plots/confusion.json").read_text()
