"""Counting co-occurrences, a band of words at a time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import kernel
from seqcnn.model.files import replacing
from seqcnn.model.log import log, progress
from seqcnn.model.text.documents import Documents
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.pipeline.config.params import Glove
from seqcnn.pipeline.execution.workers import Workers
from seqcnn.pipeline.words.glove.bands import PAIR, Band, Pairs, band_count

_GAP = -1


def count_pairs(
    corpus: list[Documents], words: int, settings: Glove, workers: Workers, checkpoints: Checkpoints
) -> list[Band]:
    """A pair at distance d adds 1/d, on both sides, within one document.

    Ids from `words` up are left out, as in Stanford's GloVe: the window closes over them.
    """
    bands, index = band_count(words), checkpoints.folder / "concordance.arrow"
    jobs = [_Job(index, band, bands, settings, checkpoints) for band in range(bands)]
    missing = [job for job in jobs if not checkpoints.find(str(job))]
    if len(missing) < bands:
        log.info(f"Resuming the count after {bands - len(missing)} of {bands} bands")
    if missing:
        with replacing(index) as path:
            _write_concordance(path, corpus, words, settings.window)
        for _ in progress(workers.map(_count_band, missing), "Counting pairs", len(missing)):
            pass
        index.unlink()
    return [Band(checkpoints.path(str(job)), bands) for job in jobs]


@dataclass(frozen=True)
class _Job:
    concordance: Path
    band: int
    bands: int
    settings: Glove
    checkpoints: Checkpoints

    def __str__(self) -> str:
        return f"band {self.band}"


def _write_concordance(path: Path, corpus: list[Documents], words: int, window: int) -> None:
    """The running text, its positions sorted by word, and each word's offset into those."""
    texts = [_running_text(part.ids, part.token_offsets, words, window) for part in corpus]
    text = np.concatenate(texts)
    del texts
    positions = np.zeros(len(text), np.min_scalar_type(max(len(text), 2**31)))
    arrays = text, positions, _index(text, words, positions)
    columns = [pa.LargeListArray.from_arrays([0, len(array)], array) for array in arrays]
    batch = pa.record_batch(columns, ["text", "positions", "offsets"])
    with pa.ipc.new_file(str(path), batch.schema) as file:
        file.write_batch(batch)


def _count_band(job: _Job) -> None:
    columns = pa.ipc.open_file(pa.memory_map(str(job.concordance))).get_batch(0).columns
    concordance = (column.values.to_numpy() for column in columns)
    words, contexts, counts = _count(*concordance, job.band, job.bands, job.settings.window)
    pairs = np.empty(len(counts), PAIR)
    offsets = _deal(words, contexts, counts, job.bands, pairs)
    random = np.random.default_rng([job.settings.seed, job.band])
    for tile in np.split(pairs.view(np.uint64), offsets[1:-1]):
        random.shuffle(tile)
    with job.checkpoints.writing(str(job)) as path:
        Band.write(path, offsets, pairs)


@kernel()
def _running_text(ids: Integers, token_offsets: Integers, words: int, window: int) -> Integers:
    """The kept words, with a gap as wide as the window around every document."""
    text = np.full(len(ids) + window * len(token_offsets), _GAP, np.int32)
    end = window
    for document in range(len(token_offsets) - 1):
        for word in ids[token_offsets[document] : token_offsets[document + 1]]:
            if word < words:
                text[end] = word
                end += 1
        end += window
    return text[:end]


@kernel()
def _index(text: Integers, words: int, positions: Integers) -> Integers:
    """Fills in `positions`, sorted by word, and returns each word's offset into them."""
    offsets = np.zeros(words + 1, np.int64)
    for word in text:
        offsets[word + 1] += word != _GAP
    offsets = np.cumsum(offsets)
    free = offsets.copy()
    for position, word in enumerate(text):
        if word != _GAP:
            positions[free[word]] = position
            free[word] += 1
    return offsets


@kernel(nogil=True)
def _count(
    text: Integers, positions: Integers, offsets: Integers, band: int, bands: int, window: int
) -> tuple[Integers, Integers, Floats]:
    """Each of the band's pairs: the word's row, the context, and the count."""
    vocabulary = len(offsets) - 1
    most = np.minimum(np.diff(offsets)[band::bands] * 2 * window, vocabulary).sum() + 1
    words, contexts = np.empty(most, np.int32), np.empty(most, np.int32)
    counts = np.empty(most, np.float32)
    distances = np.abs(np.arange(-window, window + 1))
    weights = (distances > 0) / np.maximum(distances, 1)
    row = np.zeros(vocabulary + 1)
    end = 0
    for word in range(band, vocabulary, bands):
        start = end
        row[_GAP] = 1  # Never new, and so never listed.
        for position in positions[offsets[word] : offsets[word + 1]]:
            for place, weight in enumerate(weights):
                context = text[np.int64(position) - window + place]
                contexts[end] = context
                end += (row[context] == 0) & (weight > 0)
                row[context] += weight
        for pair in range(start, end):
            words[pair], counts[pair] = word // bands, row[contexts[pair]]
            row[contexts[pair]] = 0
    return words[:end], contexts[:end], counts[:end]


@kernel(nogil=True)
def _deal(
    words: Integers, contexts: Integers, counts: Floats, bands: int, pairs: Pairs
) -> Integers:
    """Fills in `pairs` tile by tile, and returns the tiles' offsets."""
    offsets = np.zeros(bands + 1, np.int64)
    for context in contexts:
        offsets[context % bands + 1] += 1
    offsets = np.cumsum(offsets)
    free = offsets.copy()
    for word, context, count in zip(words, contexts, counts):  # noqa: B905
        row, tile = divmod(context, bands)
        pair = pairs[free[tile]]
        pair["word"], pair["context"], pair["count"] = word, row, count
        free[tile] += 1
    return offsets
