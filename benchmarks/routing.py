"""Routing, and the worth of suggested labels: the figures of docs/queue.md."""

from argparse import Namespace
from pathlib import Path
from statistics import mean

import numpy as np
import polars as pl
from harness import PATHS, Rows, argument_parser, print_table, run, set_params, workspace

import seqcnn
from seqcnn.model.files import read_json

SMALL_SETS = {"banking77": (15, 20), "sst2": (2, 150), "bbc": (5, 30)}
"""Each with the number of classes that are drawn, and of texts for each."""
DRAWS, SEEDS, ROUNDS, SUGGESTED, RANDOM = 20, 3, 2, 200, 1000


def read(arguments: Namespace, name: str, split: str) -> pl.DataFrame:
    return pl.read_parquet(arguments.shared / "corpora" / name / f"{split}.parquet")


def strangers(arguments: Namespace) -> Rows:
    corpus, folder = arguments.shared / "corpora/clinc150_10", arguments.work / "clinc150_10"
    run("dvc", "repro", folder=workspace(folder, corpus, preset="default"))
    routing = read_json(folder / PATHS.metrics)["routing"]
    texts = read(arguments, "clinc150_10", "out_of_scope")["text"]
    passed = 1 - seqcnn.load(folder / PATHS.classifier).needs_review(texts).mean()
    yield [f"{share:.1%}" for share in (routing["answered"], routing["precision"], passed)]


def small_sets(arguments: Namespace) -> Rows:
    for draw in range(DRAWS):
        name = list(SMALL_SETS)[draw % len(SMALL_SETS)]
        train, test = (read(arguments, name, split) for split in ("train", "test"))
        count, each = SMALL_SETS[name]
        is_drawn = pl.col("label").is_in(
            train["label"].unique().sort().sample(count, seed=draw).implode()
        )
        train = train.filter(is_drawn, pl.int_range(pl.len()).shuffle(draw).over("label") < each)
        estimator = seqcnn.SequentialCNNClassifier(encoders=arguments.encoders, random_state=draw)
        estimator.fit(train["text"], train["label"])
        found = estimator.classifier_.classify((test := test.filter(is_drawn))["text"])
        right = (found.labels == test["label"].to_numpy())[~found.needs_review]
        precision = f"{np.mean(right):.1%}" if len(right) else ""
        yield [name, len(train), f"{len(right) / len(test):.1%}", precision]


def error_with(folder: Path, seed: int, *files: Path) -> float:
    added = {f"train_{number}": str(file) for number, file in enumerate(files, 2)}
    set_params(folder, f"train.seed={seed}", *(f"corpus.files.{k}={v}" for k, v in added.items()))
    run("dvc", "repro", folder=folder)
    return 100 * read_json(folder / PATHS.metrics)["test"]["error"]


def suggestions(arguments: Namespace) -> Rows:
    corpus, errors = arguments.shared / "corpora/banking77_10", []
    known = read(arguments, "banking77_10", "train")
    pool = read(arguments, "banking77", "train").join(known, "text", "anti")
    for seed in range(SEEDS):
        ours, other = (
            workspace(arguments.work / f"{way} {seed}", corpus, preset="default")
            for way in ("suggested", "random")
        )
        pool.drop("label").write_parquet(ours / "pool.parquet")
        sheets, error = list[Path](), error_with(ours, seed)
        for number in range(ROUNDS):
            sheets.append(sheet := ours / f"round {number}.parquet")
            command = "suggest", PATHS.classifier, "pool.parquet", "-n", SUGGESTED, "-o", sheet
            run("seqcnn", *command, folder=ours)
            truth = pool.select(pl.col("id").cast(pl.String), "label")
            pl.read_parquet(sheet).drop("label").join(truth, "id").write_parquet(sheet)
            error = error_with(ours, seed, *sheets)
        pool.sample(RANDOM, seed=seed).write_parquet(other / "more.parquet")
        errors.append((error, error_with(other, seed, other / "more.parquet")))
        yield [seed, *(f"{own:.2f}" for own in errors[-1])]
    yield ["Mean", *(f"{mean(own):.2f}" for own in zip(*errors, strict=True))]


TABLES = {
    strangers: ["Answered", "Right", "Out of scope, answered"],
    small_sets: ["Corpus", "Texts", "Answered", "Right"],
    suggestions: ["Seed", f"{ROUNDS * SUGGESTED} suggested", f"{RANDOM:,} random"],
}

if __name__ == "__main__":
    parser = argument_parser(__doc__, [table.__name__ for table in TABLES])
    parser.add_argument(
        "--offline", dest="encoders", action="store_const", const=(), default="auto"
    )
    options = parser.parse_args()
    for table, header in TABLES.items():
        if table.__name__ in options.only:
            print_table(header, table(options))
