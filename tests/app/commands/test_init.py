import http.server
import json
import threading
from collections import Counter
from pathlib import Path

import pytest
from corpora import reviews, write_csv
from workspaces import init_small, run, run_stages, seqcnn_command

from seqcnn import InputError
from seqcnn.commands import init
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.workspace.paths import Paths

pytestmark = pytest.mark.usefixtures("here")


def plan(train, preset="offline", vectors=(), **corpus):
    sources = {"train": [train] if train else [], "dev": [], "test": [], "unlabeled": []}
    return init.plan(Path("new"), preset, sources, vectors, [], corpus, [])


def export(**columns):
    """A file whose columns have other names."""
    rows = reviews(60, multilabel="Tags" in columns)
    write_csv("export.csv", [{new: row[old] for new, old in columns.items()} for row in rows])
    return "export.csv"


def test_plain_columns_are_chosen_and_said(caplog):
    caplog.set_level("INFO")
    corpus = plan(export(ReviewId="id", Opinion="text", Verdict="label")).corpus
    assert (corpus.id_column, corpus.text_column, corpus.label_column) == (
        "ReviewId",
        "Opinion",
        "Verdict",
    )
    assert corpus.files == {"train": str(Path("export.csv").resolve())}
    assert 'Chose corpus.label_column: "Verdict"' in caplog.text
    assert plan(export(Body="text", Tags="label")).corpus.label_separator == ";"


def test_columns_that_are_not_plain_are_listed_with_the_flag():
    path = export(Opinion="text", First="label", Second="label")
    with pytest.raises(InputError, match=r"\(it has: Opinion, First, Second\).*--label-column"):
        plan(path)
    assert plan(path, label_column="second").corpus.label_column == "second"


def test_chinese_is_noticed():
    write_csv("zh.csv", [{"text": "房间很干净，服务也很好。", "label": "好"}])
    assert plan("zh.csv").corpus.language == "zh"


def test_the_paper_preset_takes_all_three_parts_from_imdb_s_folder():
    for part in ("train/pos", "train/unsup", "test/pos"):
        Path("new/imdb", part).mkdir(parents=True)
        Path("new/imdb", part, "0_9.txt").write_text("A fine film.")
    params = plan("new/imdb", "imdb-paper", ["en_core_web_lg"])
    assert params.corpus.files == dict.fromkeys(["train", "test", "unlabeled"], "imdb")
    assert [(c.source, c.norm) for c in params.channels.values()] == [
        ("glove", 1),
        ("en_core_web_lg", 1),
    ]
    assert (
        plan(None, "imdb-paper").corpus.files["test"] in plan(None, "imdb-paper").corpus.downloads
    )


@pytest.mark.parametrize(
    "arguments", [["--train", "nope.csv"], ["--preset", "nope"], ["--set", "a.b=1"]]
)
def test_a_refused_init_makes_nothing(arguments):
    assert seqcnn_command("init", "new", *arguments) == 1
    assert not Path("new").exists()


def test_a_workspace_reports_nothing_is_never_overwritten_and_fetches_a_url(here, monkeypatch):
    write_csv("train.csv", reviews(20))
    server = http.server.HTTPServer(
        ("127.0.0.1", 0), lambda *a: http.server.SimpleHTTPRequestHandler(*a, directory=here)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    init_small("new", "--train", f"http://127.0.0.1:{server.server_port}/train.csv")
    assert seqcnn_command("init", "new") == 1
    assert {"core.analytics=false", "core.check_update=false"} <= set(
        run("new", "dvc", "config", "-l").split()
    )
    assert run("new", "git", "status", "--porcelain") == ""

    monkeypatch.chdir("new")
    run_stages(last="ingest")
    assert (
        Path(params_file.load().corpus.files["train"]).read_bytes()
        == (here / "train.csv").read_bytes()
    )
    server.shutdown()
    server.server_close()


def test_the_yelp_preset_balances_funny_reviews_against_those_with_no_vote(here, monkeypatch):
    votes = {"odd": [3, 12, 1, 2], "good": [0], "bad": [0]}
    with Path("review.json").open("w") as file:
        for n, row in enumerate(reviews(1200)):
            funny = votes[row["label"]][n % len(votes[row["label"]])]
            review = {"review_id": f"r{n}", "user_id": "u", "business_id": "b", "stars": 4.0}
            review |= {"useful": n % 3, "funny": funny, "cool": 0, "text": row["text"]}
            print(json.dumps(review | {"date": "2018-07-07 22:09:11"}), file=file)
    small = "--set", "glove.dim=16", "--set", "train.epochs=40"
    assert (
        seqcnn_command("init", "w", "--preset", "yelp-paper", "--train", "review.json", *small) == 0
    )
    monkeypatch.chdir("w")
    run_stages()

    account = json.loads(Path("data/ingested/train/account.json").read_text())
    assert account["dropped"]["left out by corpus.labels"] > 150
    assert account["classes"]["not funny"] > 3 * account["classes"]["funny"]
    splits = [read_labels(Paths(), split) for split in ("train", "dev", "test")]
    kept = Counter(label for split in splits for [label] in split["labels"])
    assert kept == dict.fromkeys(["funny", "not funny"], account["classes"]["funny"])
    assert splits[0]["id"][0].startswith("r")
    assert json.loads(Path("output/metrics.json").read_text())["test"]["error"] < 0.2
