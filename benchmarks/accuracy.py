"""Test error beside TF-IDF and fastText, with times: the tables of docs/accuracy.md."""

import re
import runpy
import time
from argparse import Namespace
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from harness import CORPORA, PATHS, Rows, argument_parser, print_table, run, set_params, workspace

import seqcnn
from seqcnn.model.compute.arrays import Flags, Integers
from seqcnn.model.files import read_json
from seqcnn.model.task import error_of, tally
from seqcnn.pipeline.evaluation.comparison import paired_p_value

PRESETS = {"imdb-paper": [], "best": ["--set", "corpus.group_column=movie"]}


def read_split(corpus: Path, split: str, classes: list[str]) -> tuple[list[str], Flags]:
    rows = pq.read_table(corpus / f"{split}.parquet").to_pylist()
    labels = [row["labels"] if "labels" in row else [row["label"]] for row in rows]
    return [row["text"] for row in rows], np.array(
        [[name in own for name in classes] for own in labels]
    )


def run_peers(
    shared: Path, corpus: Path, classes: list[str], multilabel: bool
) -> dict[str, tuple[Integers, float]]:
    """The yardstick's own functions, called here because a paired test needs their answers."""
    (texts, known), (test, true) = (
        read_split(corpus, split, classes) for split in ("train", "test")
    )
    results = {}
    for name, fit in runpy.run_path(str(shared / "yardsticks/peers.py"))["PEERS"].items():
        start = time.perf_counter()
        scores = fit(texts, known.astype(int), multilabel)(test)
        predicted = scores > 0 if multilabel else np.eye(len(classes), dtype=bool)[scores.argmax(1)]
        results[name] = tally(predicted, true), time.perf_counter() - start
    return results


def scores(runs: list[dict[str, Any]]) -> list[str]:
    def percent(errors: list[float]) -> str:
        return f"{100 * mean(errors):.2f}" if errors else ""

    parts = [
        [m["parts"][part]["error"] for m in runs if part in m["parts"]]
        for part in ("network", "linear")
    ]
    return [
        percent([m["test"]["error"] for m in runs]),
        *map(percent, parts),
        f"{mean(m['test']['ece'] for m in runs):.3f}",
    ]


def default_rows(arguments: Namespace) -> Rows:
    for name in filter(CORPORA.__contains__, arguments.only):
        corpus = arguments.shared / "corpora" / name
        folder = workspace(arguments.work / name, corpus, *CORPORA[name])
        runs, tallies, whole_run = [], [], run("dvc", "repro", "--force", folder=folder)
        for seed in range(arguments.seeds):
            set_params(folder, f"train.seed={seed}")
            run("dvc", "repro", folder=folder)
            runs.append(read_json(folder / PATHS.metrics))
            classifier = seqcnn.load(folder / PATHS.classifier)
            texts, true = read_split(corpus, "test", classifier.task.classes)
            tallies.append(tally(classifier.classify(texts)[0].predicted, true))
        set_params(folder, "train.seed=0")

        peers = run_peers(
            arguments.shared, corpus, classifier.task.classes, classifier.task.multilabel
        )
        better = min((tallied for tallied, _ in peers.values()), key=error_of)
        yield [
            name,
            *scores(runs),
            f"{whole_run.seconds:.0f} s, {whole_run.gigabytes:.1f} GB",
            *(
                f"{100 * error_of(tallied):.2f} ({seconds:.0f} s)"
                for tallied, seconds in peers.values()
            ),
            ", ".join(
                f"{100 * error_of(own):.2f} ({paired_p_value(own, better):.3f})" for own in tallies
            ),
        ]


def preset_rows(arguments: Namespace) -> Rows:
    for preset in filter(PRESETS.__contains__, arguments.only):
        options = "--vectors", arguments.vectors, *PRESETS[preset]
        folder = workspace(
            arguments.work / preset, arguments.shared / "corpora/imdb", *options, preset=preset
        )
        whole_run = run("dvc", "repro", "--force", folder=folder)
        rounds = re.findall(r"Error on dev: (.*)", whole_run.output)
        cost = f"{whole_run.seconds / 60:.1f} min, {whole_run.gigabytes:.1f} GB"
        yield [preset, *scores([read_json(folder / PATHS.metrics)]), cost, "; then ".join(rounds)]


if __name__ == "__main__":
    parser = argument_parser(__doc__, [*CORPORA, *PRESETS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--vectors", default="en_core_web_lg", help="For the presets' second channel."
    )
    ours = ["Error", "Network", "Linear", "ECE", "Pipeline"]
    print_table(
        ["Corpus", *ours, "TF-IDF", "fastText", "Each seed (p)"], default_rows(parser.parse_args())
    )
    print_table(["Preset", *ours, "On dev"], preset_rows(parser.parse_args()))
