"""A trained IMDB classifier at work: the figures of docs/using.md. Run accuracy.py first."""

import csv
import http.client
import json
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from harness import PATHS, Rows, argument_parser, print_table, run, set_params, workspace

import seqcnn
from seqcnn.model.onnx_inputs import OnnxInputs
from seqcnn.pipeline.workspace.commands import environment

PORT, CLIENTS, SECONDS = 8642, 32, 60


@contextmanager
def serving(model: Path) -> Iterator[psutil.Process]:
    command = ["seqcnn", "serve", str(model), "--port", str(PORT)]
    with psutil.Popen(command, env=environment(), stderr=subprocess.PIPE) as server:
        server.stderr.readline()
        try:
            yield server
        finally:
            server.terminate()


def post(connection: http.client.HTTPConnection, texts: list[str]) -> tuple[int, Any]:
    connection.request(
        "POST",
        "/predict",
        json.dumps({"texts": texts}).encode(),
        {"Content-Type": "application/json"},
    )
    response = connection.getresponse()
    return response.status, json.load(response)


def connect() -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", PORT)


def agreement(arguments: Namespace, model: Path, reviews: list[str]) -> Rows:
    texts = ["", " <br> ", " ".join(reviews[:100]), " ".join(reviews[100:400]), *reviews[:996]]
    expected, scratch = seqcnn.load(model).predict_proba(texts), arguments.work
    pq.write_table(pa.table({"text": texts}), scratch / "texts.parquet")
    run("seqcnn", "predict", model, scratch / "texts.parquet", "-o", scratch / "scored.parquet")
    run("seqcnn", "export", model, "-o", scratch / "classifier.onnx")
    session, inputs = onnxruntime.InferenceSession(scratch / "classifier.onnx"), OnnxInputs(model)
    with serving(model):
        answers = post(connect(), texts)[1]["predictions"]
    for name, found in {
        "the command": np.column_stack(pq.read_table(scratch / "scored.parquet").columns[4:]),
        "the server": np.array([list(answer["probabilities"].values()) for answer in answers]),
        "ONNX": np.vstack(
            [session.run(None, inputs(texts[n : n + 4]))[0] for n in range(0, 1000, 4)]
        ),
    }.items():
        other = np.count_nonzero(found.argmax(1) != expected.argmax(1))
        yield [
            f"Python against {name}",
            f"largest gap {np.abs(found - expected).max():.0e}, {other} other labels",
        ]


def faithfulness(_: Namespace, model: Path, reviews: list[str]) -> Rows:
    classifier, random, drops = seqcnn.load(model), np.random.default_rng(0), []
    for text in reviews[:500]:
        explanation = classifier.explain(text)
        sentences = explanation.sentences
        removed = max(sentences, key=lambda s: s.score), sentences[random.integers(len(sentences))]
        chances = classifier.predict_proba(
            [text, *(text[: s.start] + text[s.end :] for s in removed)]
        )
        chosen = classifier.task.classes.index(explanation.label)
        logits = np.log(chances[:, chosen] / chances[:, 1 - chosen])
        drops.append(logits[0] - logits[1:])
    top, any_one = np.mean(drops, 0)
    yield [
        "Logit lost with the top sentence, and with a random one",
        f"{top:.2f} and {any_one:.2f}: {top / any_one:.1f} times",
    ]


def _audit(folder: Path, corpus: Path, rows: list[dict[str, Any]]) -> list[str]:
    """The ids that are listed where these rows are the train file."""
    workspace(folder, corpus)
    pq.write_table(pa.Table.from_pylist(rows), folder / "rows.parquet")
    pq.write_table(pa.Table.from_pylist(rows[:9]), folder / "test.parquet")
    set_params(folder, "corpus.files={train: rows.parquet, test: test.parquet}")
    run("dvc", "repro", "audit", folder=folder)
    with (folder / PATHS.suspects).open(encoding="utf-8-sig", newline="") as file:
        return [row["id"] for row in csv.DictReader(file)]


def suspects(arguments: Namespace, _: Path, __: list[str]) -> Rows:
    corpus, random = arguments.shared / "corpora/imdb", np.random.default_rng(0)
    rows = pq.read_table(corpus / "train.parquet").to_pylist()
    flipped = [rows[n] for n in random.choice(len(rows), len(rows) // 20, replace=False)]
    for row in flipped:
        row["label"] = "neg" if row["label"] == "pos" else "pos"
    listed = _audit(arguments.work / "flipped", corpus, rows)
    found = len(set(listed[:500]) & {row["id"] for row in flipped})
    yield ["Flipped labels among the top 500 suspects, with 5% flipped", f"{found / 500:.0%}"]

    corpus = arguments.shared / "corpora/banking77"
    rows = pq.read_table(corpus / "train.parquet").to_pylist()
    classes = random.choice(sorted({row["label"] for row in rows}), 15, replace=False)
    rows = list(random.choice([row for row in rows if row["label"] in classes], 400, replace=False))
    listed = _audit(arguments.work / "clean", corpus, rows)
    yield ["Suspects among 400 unchanged rows of 15 BANKING77 classes", len(listed)]


def short_sentences(arguments: Namespace, model: Path, reviews: list[str]) -> Rows:
    (source := arguments.work / "short.txt").write_text("A. b! " * 1_666_666)
    command = run("seqcnn", "predict", model, source, "--lines")
    yield ["`predict` on one text of 10 MB of `A. b! `", f"{command.gigabytes:.1f} GB"]

    def seconds(review: str) -> float:
        start = time.perf_counter()
        post(connection, [review])
        return time.perf_counter() - start

    with serving(model) as server, ThreadPoolExecutor(1) as thread:
        connection, peak = connect(), 0
        idle = np.median(list(map(seconds, reviews[:200])))
        large, busy = thread.submit(post, connect(), ["a\n\n" * 999_990]), []
        while not large.done():
            busy.append(seconds(reviews[len(busy) % 200]))
            peak = max(peak, sum(p.memory_info().rss for p in (server, *server.children())))
    yield [f"5 MB of `a` and blank lines to /predict: {large.result()[0]}", f"{peak / 1e9:.1f} GB"]
    median, worst = np.quantile(busy, [0.5, 1]) / idle
    yield [
        "One review meanwhile, against an idle server",
        f"{median:.1f} times, at worst {worst:.0f}",
    ]


def load(_: Namespace, model: Path, reviews: list[str]) -> Rows:
    def client(texts: list[str], seconds: float) -> list[tuple[int, float]]:
        connection, answers, deadline = connect(), [], time.perf_counter() + seconds
        for text in cycle(texts):
            if (start := time.perf_counter()) > deadline:
                break
            answers.append((post(connection, [text])[0], time.perf_counter() - start))
        return answers

    with serving(model) as server, ThreadPoolExecutor(CLIENTS) as threads:
        yield [
            "One review on an idle server, median",
            f"{1000 * np.median([s for _, s in client(reviews, 3)]):.1f} ms",
        ]
        clients = [threads.submit(client, reviews[n::CLIENTS], SECONDS) for n in range(CLIENTS)]
        memory = []
        for _ in range(4):
            time.sleep(SECONDS / 4)
            memory.append(f"{server.memory_info().rss / 1e6:.0f}")
        statuses = [status for done in clients for status, _ in done.result()]
    errors = len(statuses) - statuses.count(200)
    yield [
        f"{CLIENTS} clients for {SECONDS} s",
        f"{len(statuses) / SECONDS:.0f} answers a second, {errors} errors",
    ]
    yield ["The server's memory meanwhile, each quarter", f"{', '.join(memory)} MB"]


PARTS = {part.__name__: part for part in (agreement, faithfulness, suspects, short_sentences, load)}

if __name__ == "__main__":
    parser = argument_parser(__doc__, list(PARTS))
    parser.add_argument("--preset", default="default", help="That accuracy.py was given.")
    options = parser.parse_args()
    test = pq.read_table(options.shared / "corpora/imdb/test.parquet")["text"]
    shuffled = test.take(np.random.default_rng(0).permutation(len(test))).to_pylist()
    trained = options.work / options.preset / "imdb" / PATHS.classifier
    print_table(
        ["Check", "Result"],
        (row for name in options.only for row in PARTS[name](options, trained, shuffled)),
    )
