"""Whole stages and commands, beside what users would run instead."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from gensim.models import KeyedVectors
from harness import Rows, compared, run, yardstick
from shapes import Timed

from seqcnn.model.documents import Documents
from seqcnn.model.files import read_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.word_counts import WordCounts
from seqcnn.pipeline.word_vectors import WordVectors

PEER_EPOCHS = 15


def segmenting(arguments: Namespace, imdb: Timed) -> Rows:
    [stock] = yardstick(arguments.shared, "stock_spacy.py", imdb.corpus / "train.parquet")
    documents = sum(pq.read_metadata(file).num_rows for file in imdb.corpus.glob("*.parquet"))
    rate = documents / run("seqcnn", "stage", "segment", folder=imdb.folder).seconds
    yield compared("`segment`, documents", rate, "stock spaCy", max(stock.values()))


def glove(arguments: Namespace, imdb: Timed) -> Rows:
    ours, folder = run("seqcnn", "stage", "glove", folder=imdb.folder).seconds, imdb.folder
    learnt, text = WordVectors.open(folder / paths.GLOVE), folder / "data/peer.txt"
    names = np.array(WordCounts.open(folder / paths.WORD_COUNTS).words, object)
    with text.open("w", encoding="utf-8") as file:
        for part in ("train", "unlabeled"):
            documents = Documents.open(folder / paths.word_ids(part))
            for ids in np.split(documents.ids, documents.token_offsets[1:-1]):
                print(*names[ids[ids < len(learnt.words)]], file=file)
    [peer] = run(arguments.python38, Path(__file__).with_name("glove_peer.py"), text).json_lines()
    theirs = peer["counting"] + PEER_EPOCHS * peer["epoch"]

    vectors = KeyedVectors(learnt.vectors.shape[1])
    vectors.add_vectors(learnt.words, learnt.vectors)
    wordsim = vectors.evaluate_word_pairs(arguments.shared / "corpora/wordsim/wordsim353.tsv")[1][0]
    cost = read_json(folder / paths.PLOTS / "glove.json")[-1]["cost"]
    yield [
        f"`glove`, to cost {cost:.4f} and WordSim-353 {wordsim:.3f}",
        f"{ours:.1f} s",
        f"glove-python-binary: {peer['counting']:.0f} s + {PEER_EPOCHS} x {peer['epoch']:.1f} s",
        f"{theirs / ours:.1f}",
    ]


def scoring(arguments: Namespace, timed: Mapping[str, Timed]) -> Rows:
    """The peers take too long to train on the largest corpus, so there IMDB's stand in."""
    peers = []
    for name, own in timed.items():
        if name != "tenfold":
            peers = yardstick(arguments.shared, "peers.py", own.corpus)
        source = max(own.corpus.glob("[tu][en]*.parquet"))  # Unlabelled text, or else test.
        command = "seqcnn", "predict", paths.CLASSIFIER, source, "-o", "data/scored.csv"
        rate = pq.read_metadata(source).num_rows / run(*command, folder=own.folder).seconds
        for peer in peers:
            yield compared(f"`predict`, {name}", rate, peer["peer"], peer["scored_per_second"])
