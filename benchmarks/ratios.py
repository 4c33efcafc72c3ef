"""Whole stages and commands, beside what users would run instead."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow.parquet as pq
from harness import PATHS, ROUNDS, Rows, compared, median_seconds, run, set_params, yardstick
from scipy.stats import spearmanr
from shapes import Timed

from seqcnn.model.files import read_json
from seqcnn.model.text.documents import Documents
from seqcnn.pipeline.config.params import Glove
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.vectors import WordVectors

PEER_EPOCHS, TARGET_COST = 15, 0.0178


def segmenting(arguments: Namespace, imdb: Timed) -> Rows:
    """Ours and the yardstick take turns, and each gets its median."""
    documents = sum(pq.read_metadata(file).num_rows for file in imdb.corpus.glob("*.parquet"))
    ours, stock = [], []
    for _ in range(ROUNDS):
        [rates] = yardstick(arguments.shared, "stock_spacy.py", imdb.corpus / "train.parquet")
        stock.append(max(rates.values()))
        ours.append(documents / run("seqcnn", "stage", "segment", folder=imdb.folder).seconds)
    yield compared("`segment`, documents", median(ours), "stock spaCy", median(stock))


def glove(arguments: Namespace, imdb: Timed) -> Rows:
    """With the fewest epochs that reach the target cost, and with the default number."""
    folder, command = imdb.folder, ("seqcnn", "stage", "glove")
    counting, epoch = _glove_peer(arguments, folder)
    peer = f"glove-python-binary: {counting:.0f} s + {PEER_EPOCHS} x {epoch:.1f} s"

    def cost() -> float:
        return read_json(folder / PATHS.plots / "glove.json")[-1]["cost"]

    fewest = Glove.epochs
    for epochs in reversed(range(1, Glove.epochs)):
        set_params(folder, f"glove.epochs={epochs}")
        run(*command, folder=folder)
        if cost() > TARGET_COST:
            break
        fewest = epochs
    for epochs in sorted({fewest, Glove.epochs}):
        set_params(folder, f"glove.epochs={epochs}")
        seconds = median_seconds(*command, folder=folder)
        wordsim = _wordsim(arguments.shared, WordVectors.open(folder / PATHS.glove))
        work = f"`glove`, {epochs} epochs, to cost {cost():.4f} and WordSim-353 {wordsim:.3f}"
        yield [work, f"{seconds:.1f} s", peer, f"{(counting + PEER_EPOCHS * epoch) / seconds:.1f}"]


def _glove_peer(arguments: Namespace, folder: Path) -> tuple[float, float]:
    """The seconds of its counting and of one epoch, on the words that we keep."""
    kept, text = len(WordVectors.open(folder / PATHS.glove).words), folder / "data/peer.txt"
    names = np.array(WordCounts.open(folder / PATHS.word_counts).words, object)
    with text.open("w", encoding="utf-8") as file:
        for part in ("train", "unlabeled"):
            documents = Documents.open(folder / PATHS.word_ids_of(part))
            for ids in np.split(documents.ids, documents.token_offsets[1:-1]):
                print(*names[ids[ids < kept]], file=file)
    [peer] = run(arguments.python38, Path(__file__).with_name("glove_peer.py"), text).json_lines()
    return peer["counting"], peer["epoch"]


def _wordsim(shared: Path, learnt: WordVectors) -> float:
    """The rank correlation of cosines with people's ratings, over the pairs that have vectors."""
    unit = learnt.vectors / np.linalg.norm(learnt.vectors, axis=1, keepdims=True)
    vectors = dict(zip(learnt.words, unit, strict=True))
    lines = (shared / "corpora/wordsim/wordsim353.tsv").read_text("utf-8").lower().splitlines()
    pairs = [
        (vectors[one] @ vectors[other], float(rating))
        for one, other, rating in (line.split("\t") for line in lines if line[0] != "#")
        if one in vectors and other in vectors
    ]
    return spearmanr(pairs).statistic


def scoring(arguments: Namespace, timed: Mapping[str, Timed]) -> Rows:
    """The peers take too long to train on the largest corpus, so there IMDB's stand in."""
    peers = []
    for name, own in timed.items():
        if name != "tenfold":
            peers = yardstick(arguments.shared, "peers.py", own.corpus)
        source = max(own.corpus.glob("[tu][en]*.parquet"))  # Unlabelled text, or else test.
        command = "seqcnn", "predict", PATHS.classifier, source, "-o", "data/scored.csv"
        rate = pq.read_metadata(source).num_rows / run(*command, folder=own.folder).seconds
        for peer in peers:
            yield compared(f"`predict`, {name}", rate, peer["peer"], peer["scored_per_second"])
