"""Every stage on corpora of several sizes and shapes, most of which are made from IMDB."""

import shutil
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from harness import CORPORA, Rows, Run, run, workspace

SHAPES = ["tenfold", "short", "long", "reuters"]
STAGES = [
    *("split", "segment", "vocabulary", "glove", "language_model", "channels", "padding"),
    *("audit", "train", "compare", "evaluate"),
]
type Parts = Iterator[tuple[str, pa.Table]]
"""Rows for each split. A split may come several times."""


@dataclass(frozen=True)
class Timed:
    corpus: Path
    folder: Path
    runs: dict[str, Run]


def time_stages(arguments: Namespace, name: str) -> Timed:
    """With one whole epoch of training."""
    corpus, folder = corpus_of(arguments, name), arguments.work / "speed" / name
    sets = "--set", "train.epochs=1", "--set", "train.max_epoch_steps=1000000"
    workspace(folder, corpus, *CORPORA.get(name, []), *sets)
    ingests = [f"ingest {file.stem}" for file in sorted(corpus.glob("*.parquet"))]
    stages = ["check", *ingests, *STAGES]
    return Timed(
        corpus, folder, {s: run("seqcnn", "stage", *s.split(), folder=folder) for s in stages}
    )


def stage_rows(timed: Mapping[str, Timed]) -> Rows:
    for stage in timed["imdb"].runs:
        runs = (own.runs.get(stage) for own in timed.values())
        yield [stage, *(f"{r.seconds:.1f} s, {r.gigabytes:.1f} GB" if r else "" for r in runs)]
    for stage in ("vocabulary", "glove"):
        yield ["", *(own.runs[stage].output.splitlines()[-1] for own in timed.values())]


def corpus_of(arguments: Namespace, name: str) -> Path:
    if name not in _MAKERS:
        return arguments.shared / "corpora" / name
    folder, scratch = (arguments.work / "corpora" / own for own in (name, "partial"))
    if not folder.exists():
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        files = sorted((arguments.shared / "corpora/imdb").glob("*.parquet"))
        imdb, writers = {file.stem: pq.read_table(file) for file in files}, {}
        for split, rows in _MAKERS[name](imdb):
            if split not in writers:
                writers[split] = pq.ParquetWriter(scratch / f"{split}.parquet", rows.schema)
            writers[split].write_table(rows, 10_000)
        for writer in writers.values():
            writer.close()
        scratch.rename(folder)
    return folder


def _with_texts(rows: pa.Table, texts: pa.Array) -> pa.Table:
    labels = {"label": rows["label"]} if "label" in rows.column_names else {}
    return pa.table({"text": texts.cast(pa.string()), **labels})


def _small(imdb: Mapping[str, pa.Table]) -> Parts:
    yield "train", imdb["train"].take(np.random.default_rng(0).permutation(25_000)[:200])


def _short(imdb: Mapping[str, pa.Table]) -> Parts:
    """The last 12 words of each review."""
    for split, rows in imdb.items():
        ends = [" ".join(text.split()[-12:]) for text in rows["text"].to_pylist()]
        yield split, _with_texts(rows, pa.array(ends))


def _long(imdb: Mapping[str, pa.Table]) -> Parts:
    """Twenty reviews of one class to a document."""
    for split, rows in imdb.items():
        ordered = rows.sort_by("label") if "label" in rows.column_names else rows
        texts, starts = ordered["text"].to_pylist(), np.arange(0, len(rows), 20)
        joined = pa.array(["\n\n".join(texts[start : start + 20]) for start in starts])
        yield split, _with_texts(ordered.take(starts), joined)


def _tenfold(imdb: Mapping[str, pa.Table]) -> Parts:
    """Nine more copies, changed so that words and pairs grow in number as in real text.

    Beyond the 300 commonest, half of the words give way to one that is about as common. Beyond the
    20,000 commonest, an eighth get a spelling that belongs to the copy.
    """
    random = np.random.default_rng(0)
    for split, rows in imdb.items():
        yield split, _with_texts(rows, rows["text"])
        chunks = pc.split_pattern(rows["text"].combine_chunks().cast(pa.string()), " ")
        words = chunks.values.dictionary_encode()
        order = np.argsort(-np.bincount(words.indices), kind="stable")
        ranked, ranks = words.dictionary.take(order), order.argsort()[words.indices]
        for copy in "bcdfghjkl":
            drift = np.exp(random.normal(0, 0.1, len(ranks)))
            swapped = (ranks > 300) & (random.random(len(ranks)) < 1 / 2)
            new = np.where(swapped, (ranks * drift).astype(int) % len(ranked), ranks)
            respelt = (new > 20_000) & (random.random(len(ranks)) < 1 / 8)
            both = pa.concat_arrays([ranked, pc.utf8_replace_slice(ranked, 2, 2, copy)])
            texts = pa.ListArray.from_arrays(chunks.offsets, both.take(new + respelt * len(ranked)))
            yield split, _with_texts(rows, pc.binary_join(texts, " "))


_MAKERS: dict[str, Callable[[Mapping[str, pa.Table]], Parts]] = {
    "small": _small,
    "short": _short,
    "long": _long,
    "tenfold": _tenfold,
}
