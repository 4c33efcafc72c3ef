"""Test error beside TF-IDF and fastText: the tables of docs/accuracy.md."""

import runpy
from argparse import Namespace
from pathlib import Path
from statistics import mean

import numpy as np
import pyarrow.parquet as pq
from harness import CORPORA, PATHS, Rows, argument_parser, print_table, run, set_params, workspace

from seqcnn.model.compute.arrays import Flags
from seqcnn.model.files import read_json
from seqcnn.model.task import Task, error_of, tally
from seqcnn.pipeline.config.presets import NAMES

PARTS = "pretrained", "cheap_parts", "network", "linear"


def read_split(corpus: Path, split: str, classes: list[str]) -> tuple[list[str], Flags]:
    rows = pq.read_table(corpus / f"{split}.parquet").to_pylist()
    labels = [row["labels"] if "labels" in row else [row["label"]] for row in rows]
    targets = np.array([[name in own for name in classes] for own in labels])
    return [row["text"] for row in rows], targets


def peer_errors(shared: Path, corpus: Path, task: Task) -> list[float]:
    (texts, known), (test, true) = (read_split(corpus, s, task.classes) for s in ("train", "test"))
    peers = runpy.run_path(str(shared / "yardsticks/peers.py"))["PEERS"].values()
    scores = (fit(texts, known.astype(int), task.multilabel)(test) for fit in peers)
    return [error_of(tally(task.decide(own), true)) for own in scores]


def percent(*errors: float) -> str:
    return f"{100 * mean(errors):.2f}" if errors else ""


def rows(arguments: Namespace) -> Rows:
    sets = [part for assignment in arguments.set for part in ("--set", assignment)]
    sets += ["--vectors", arguments.vectors] if arguments.vectors else []
    for name in arguments.only:
        corpus, folder = (
            arguments.shared / "corpora" / name,
            arguments.work / arguments.preset / name,
        )
        workspace(folder, corpus, *CORPORA[name], *sets, preset=arguments.preset)
        runs, whole_run = [], run("dvc", "repro", "--force", folder=folder)
        for seed in range(arguments.seeds):
            set_params(folder, f"train.seed={seed}")
            run("dvc", "repro", folder=folder)
            runs.append(read_json(folder / PATHS.metrics))
        set_params(folder, "train.seed=0")
        task = Task(**read_json(folder / PATHS.task))
        yield [
            name,
            percent(*(m["test"]["error"] for m in runs)),
            *(percent(*(m["parts"][p]["error"] for m in runs if p in m["parts"])) for p in PARTS),
            f"{mean(m['test']['ece'] for m in runs):.3f}",
            f"{whole_run.seconds:.0f} s, {whole_run.gigabytes:.1f} GB",
            *map(percent, peer_errors(arguments.shared, corpus, task)),
        ]


if __name__ == "__main__":
    parser = argument_parser(__doc__, list(CORPORA))
    parser.add_argument("--preset", choices=NAMES, default="default")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--vectors", help="For a second channel.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    header = ["Corpus", "Error", *PARTS, "ECE", "Pipeline", "TF-IDF", "fastText"]
    print_table(header, rows(parser.parse_args()))
