"""Ingest on 1 GB files, and sentence boundaries on English web text: tables of docs/speed.md."""

import csv
import json
import time
from argparse import Namespace
from itertools import accumulate, cycle
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import spacy
from harness import Rows, argument_parser, print_table, run, set_params, workspace

from seqcnn.model.text.segmenter import Segmenter

GIGABYTE = 10**9


def write_gigabyte(path: Path, reviews: list[dict[str, str]], characters: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        if path.suffix == ".csv":
            table.writerow(["id", "text", "label"])
        for number, review in enumerate(cycle(reviews)):
            row = {
                "id": number,
                "text": f"{review['text'][:characters]} {number}",
                "label": review["label"],
            }
            table.writerow(row.values()) if path.suffix == ".csv" else print(
                json.dumps(row), file=file
            )
            if number % 1000 == 0 and file.tell() >= GIGABYTE:
                return


def ingest(arguments: Namespace) -> Rows:
    folder = workspace(arguments.work / "reading", arguments.shared / "corpora/bbc")
    reviews = pq.read_table(arguments.shared / "corpora/imdb/train.parquet").to_pylist()
    for name, rows, characters in [
        ("big.csv", "reviews", 10**6),
        ("big.jsonl", "reviews", 10**6),
        ("big.csv", "150 characters", 150),
    ]:
        write_gigabyte(folder / name, reviews, characters)
        set_params(folder, f"corpus.files.train={name}")
        stage = run("seqcnn", "stage", "ingest", "train", folder=folder)
        (folder / name).unlink()
        yield [
            Path(name).suffix,
            rows,
            f"{GIGABYTE / 1e6 / stage.seconds:.0f}",
            f"{stage.gigabytes:.2f}",
        ]


def gold_documents(path: Path, between_paragraphs: str) -> tuple[list[str], list[list[str]]]:
    texts: list[str] = []
    sentences: list[list[str]] = []
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("# newdoc"):
            texts.append("")
            sentences.append([])
        elif line.startswith("# newpar"):
            texts[-1] = texts[-1].rstrip() + between_paragraphs
        elif line.startswith("# text = "):
            sentences[-1].append(line.removeprefix("# text = "))
            texts[-1] += sentences[-1][-1] + " "
    return [text.strip() for text in texts], sentences


def boundaries(documents: list[list[str]]) -> set[tuple[int, int]]:
    """Inside each document, by the number of characters before them that are not spaces."""
    found: set[tuple[int, int]] = set()
    for number, sentences in enumerate(documents):
        ends = list(accumulate(len("".join(sentence.split())) for sentence in sentences))
        found.update((number, end) for end in ends if 0 < end < ends[-1])
    return found


def sentences(arguments: Namespace) -> Rows:
    stock = spacy.blank("en")
    stock.add_pipe("sentencizer")

    def sentencizer(texts: list[str]) -> list[list[list[str]]]:
        return [[[token.text for token in s] for s in doc.sents] for doc in stock.pipe(texts)]

    timed = pq.read_table(arguments.shared / "corpora/imdb/train.parquet")["text"].to_pylist()
    for name, split, count in [
        ("Default rules", Segmenter("en"), 10_000),
        ("spaCy's sentencizer", sentencizer, 10_000),
        ("`en_core_web_sm`", Segmenter("en", arguments.pipeline), 300),
    ]:
        scores = []
        for separator in ("\n\n", " "):
            texts, gold = gold_documents(
                arguments.shared / "corpora/ewt/en_ewt-ud-dev.conllu", separator
            )
            tokens = pa.array(split(texts)).to_pylist()
            found, true = boundaries([list(map("".join, d)) for d in tokens]), boundaries(gold)
            scores.append(f"{2 * len(found & true) / (len(found) + len(true)):.3f}")
        start = time.perf_counter()
        split(timed[:count])
        yield [name, *scores, f"{count / (time.perf_counter() - start):,.0f}"]


if __name__ == "__main__":
    parser = argument_parser(__doc__, ["ingest", "sentences"])
    parser.add_argument("--pipeline", default="en_core_web_sm")
    options = parser.parse_args()
    if "ingest" in options.only:
        print_table(["Format", "Rows", "MB a second", "Peak GB"], ingest(options))
    if "sentences" in options.only:
        print_table(
            ["Segmenter", "F1", "F1 with no blank lines", "Reviews a second"], sentences(options)
        )
