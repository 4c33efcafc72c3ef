"""Speed and memory on IMDB, each beside its yardstick: the tables of docs/speed.md."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from gensim.models import KeyedVectors
from harness import Run, argument_parser, print_table, run, workspace, yardstick

from seqcnn.model.devices import choose_device, has_bf16
from seqcnn.model.documents import Documents, Limits
from seqcnn.model.files import read_json
from seqcnn.model.networks.channels import Channel
from seqcnn.model.networks.sequential import SequentialCNN
from seqcnn.model.objectives import OneClass
from seqcnn.model.trainer import Examples, Trainer
from seqcnn.pipeline import params_file, paths, presets
from seqcnn.pipeline.labelled import Labelled, classes_of
from seqcnn.pipeline.lexicon import Lexicon
from seqcnn.pipeline.word_counts import WordCounts
from seqcnn.pipeline.word_vectors import WordVectors

Rows = Iterator[list[object]]
STAGES = [
    *("check", "ingest train", "ingest test", "ingest unlabeled", "split", "segment"),
    *("vocabulary", "glove", "channels", "padding", "audit", "train", "evaluate"),
]
DOCUMENTS, PEER_EPOCHS, TIMED_STEPS = 100_000, 15, 300


def compared(work: str, ours: float, peer: str, theirs: float) -> list[object]:
    return [work, f"{ours:,.0f} a second", f"{peer}: {theirs:,.1f}", f"{ours / theirs:.1f}"]


def training(arguments: Namespace, _: dict[str, Run]) -> Rows:
    """The paper's network with two channels of 300, in whole steps from the mapped file."""
    device, params = (
        choose_device(arguments.device),
        params_file.validate(presets.read_preset("imdb-paper")),
    )
    lexicon, train = Lexicon.open(paths.CHANNELS), Labelled.open(paths.labels("train"))
    documents = Documents.open(paths.word_ids("train"), lexicon.renumbering)
    examples = Examples(
        documents, train.rows, train.targets(classes_of(train.labels)), Limits(50, 50)
    )
    modes = {"fp32": [], "bf16": ["--bf16"]} if has_bf16(device) else {"fp32": []}
    dense = {
        precision: yardstick(arguments.shared, "dense_paper_model.py", "--device", device, *flags)[
            0
        ]["train"]
        for precision, flags in modes.items()
    }
    for precision in modes:
        table, rows = lexicon.channels["corpus"]
        network = SequentialCNN(
            params.model, [Channel(torch.tensor(table), rows) for _ in range(2)], 2
        )
        settings = replace(params.train, precision=precision, max_epoch_steps=TIMED_STEPS)  # type: ignore[arg-type]
        trainer = Trainer(network.to(device), OneClass(), [params.channels["corpus"]] * 2, settings)
        trainer.train_epoch(examples, 1)
        start = time.perf_counter()
        trainer.train_epoch(examples, 2)
        rate = TIMED_STEPS * settings.batch_size / (time.perf_counter() - start)
        peer = dense["fp32"] if precision == "fp32" else max(dense.values())
        yield compared(f"Training in {precision}, documents", rate, "plain PyTorch", peer)


def segmenting(arguments: Namespace, stages: dict[str, Run]) -> Rows:
    [stock] = yardstick(
        arguments.shared, "stock_spacy.py", arguments.shared / "corpora/imdb/train.parquet"
    )
    yield compared(
        "`segment`, documents",
        DOCUMENTS / stages["segment"].seconds,
        "stock spaCy",
        max(stock.values()),
    )


def glove(arguments: Namespace, stages: dict[str, Run]) -> Rows:
    words = WordVectors.open(paths.GLOVE).words
    names, text = np.array(WordCounts.open(paths.WORD_COUNTS).words, object), Path("data/peer.txt")
    with text.open("w", encoding="utf-8") as file:
        for documents in (Documents.open(paths.word_ids(part)) for part in ("train", "unlabeled")):
            for ids in np.split(documents.ids, documents.token_offsets[1:-1]):
                print(*names[ids[ids < len(words)]], file=file)
    [peer] = run(arguments.python38, Path(__file__).with_name("glove_peer.py"), text).json_lines()
    theirs, ours = peer["counting"] + PEER_EPOCHS * peer["epoch"], stages["glove"].seconds

    vectors = KeyedVectors(300)
    vectors.add_vectors(words, WordVectors.open(paths.GLOVE).vectors)
    wordsim = vectors.evaluate_word_pairs(arguments.shared / "corpora/wordsim/wordsim353.tsv")[1][0]
    cost = read_json(paths.PLOTS / "glove.json")[-1]["cost"]
    yield [
        f"`glove`, to cost {cost:.4f} and WordSim-353 {wordsim:.3f}",
        f"{ours:.1f} s",
        f"glove-python-binary: {peer['counting']:.0f} s + {PEER_EPOCHS} x {peer['epoch']:.1f} s",
        f"{theirs / ours:.1f}",
    ]


def scoring(arguments: Namespace, _: dict[str, Run]) -> Rows:
    corpus = arguments.shared / "corpora/imdb"
    command = run(
        "seqcnn", "predict", paths.CLASSIFIER, corpus / "unlabeled.parquet", "-o", "data/scored.csv"
    )
    for peer in yardstick(arguments.shared, "peers.py", corpus):
        yield compared(
            "`seqcnn predict`, documents",
            DOCUMENTS / 2 / command.seconds,
            peer["peer"],
            peer["scored_per_second"],
        )


PARTS: dict[str, Callable[[Namespace, dict[str, Run]], Rows]] = {
    "training": training,
    "segmenting": segmenting,
    "glove": glove,
    "scoring": scoring,
}

if __name__ == "__main__":
    parser = argument_parser(__doc__, list(PARTS))
    parser.add_argument("--python38", default="python3.8", help="One that has glove-python-binary.")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    imdb = options.shared / "corpora/imdb"
    with chdir(workspace(options.work / "speed", imdb, "--set", "train.epochs=1")):
        needed = STAGES[: None if "scoring" in options.only else -3]
        timed = {stage: run("seqcnn", "stage", *stage.split()) for stage in needed}
        print_table(
            ["Stage", "Seconds", "Peak GB"],
            ([s, f"{r.seconds:.1f}", f"{r.gigabytes:.2f}"] for s, r in timed.items()),
        )
        print_table(
            ["Work", "seqcnn", "Yardstick", "Ratio"],
            (row for part in options.only for row in PARTS[part](options, timed)),
        )
