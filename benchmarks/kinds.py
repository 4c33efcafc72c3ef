"""Every kind of model, the language model and retrieval: the figures of docs/kinds.md."""

import csv
import json
from argparse import Namespace

import pyarrow.parquet as pq
from harness import PATHS, Rows, argument_parser, print_table, run, set_params, workspace

from seqcnn.model.files import read_json
from seqcnn.model.kinds import KINDS
from seqcnn.pipeline.evaluation import comparison


def table(arguments: Namespace, name: str) -> Rows:
    folder = workspace(arguments.work / f"kinds-{name}", arguments.shared / "corpora" / name)
    set_params(folder, f"compare.kinds={json.dumps(KINDS)}", "train.epochs=3")
    run("dvc", "repro", "compare", folder=folder)
    yield from map(list, comparison.rows(read_json(folder / PATHS.comparison)))


def perplexities(arguments: Namespace) -> Rows:
    for name in ("bbc", "imdb"):
        folder = workspace(arguments.work / f"language-{name}", arguments.shared / "corpora" / name)
        set_params(folder, "language_model.enabled=true")
        run("dvc", "repro", "language_model", folder=folder)
        model, unigram = read_json(folder / PATHS.language_model / "perplexity.json").values()
        yield [name, f"{model:.1f}", f"{unigram:.1f}", f"{unigram / model:.1f}"]


def retrieval(arguments: Namespace) -> Rows:
    """Each test article is looked for among the training ones, with the default classifier."""
    corpus = arguments.shared / "corpora/bbc"
    folder = workspace(arguments.work / "bbc", corpus)
    run("dvc", "repro", "train", folder=folder)
    train, test = (pq.read_table(corpus / f"{s}.parquet").to_pydict() for s in ("train", "test"))
    found, topics = folder / "data/similar.csv", dict(zip(train["id"], train["label"], strict=True))
    options = PATHS.classifier, corpus / "train.parquet", "--top", 1, "--output", found
    run("seqcnn", "similar", *options, "--", *test["text"], folder=folder)
    with found.open(encoding="utf-8", newline="") as file:
        nearest = [topics[row["id"]] for row in csv.DictReader(file)]
    same = sum(ours == true for ours, true in zip(nearest, test["label"], strict=True))
    yield [len(nearest), f"{same / len(nearest):.1%}"]


if __name__ == "__main__":
    options = argument_parser(__doc__, ["bbc", "imdb", "language", "similar"]).parse_args()
    for corpus_name in filter(options.only.count, ("bbc", "imdb")):
        print_table(comparison.HEADER, table(options, corpus_name))
    if "language" in options.only:
        print_table(["Corpus", "Dev perplexity", "Unigrams", "Ratio"], perplexities(options))
    if "similar" in options.only:
        print_table(["Queries", "The nearest has the same topic"], retrieval(options))
