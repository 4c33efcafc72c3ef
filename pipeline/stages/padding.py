"""How many sentences of a document, and words of a sentence, a network trains on."""

from dataclasses import asdict

import numpy as np

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.model.text.documents import NO_LIMITS, Documents
from seqcnn.pipeline.words.padding import choose_limits, word_loss
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    limits, loss, histograms = NO_LIMITS, 0.0, {}
    if job.params.needs_network:
        documents = Documents.open(job.paths.word_ids_of("train"))
        limits = choose_limits(documents, job.params.padding)
        loss = word_loss(documents, limits)
        histograms["sentences"] = _histogram(documents.document_offsets, "sentences", "documents")
        histograms["words"] = _histogram(documents.sentence_offsets, "words", "sentences")
        log.info(f"{limits.sentences} sentences of {limits.words} words lose {loss:.3%} of words")
    write_json(job.file(job.paths.padding), {**asdict(limits), "word_loss": loss})
    for name, path in job.paths.histograms.items():
        write_json(job.file(path), histograms.get(name, []))


def _histogram(offsets: Integers, length: str, count: str) -> list[dict[str, int]]:
    lengths, counts = np.unique_counts(np.diff(offsets))
    return [{length: int(n), count: int(times)} for n, times in zip(lengths, counts, strict=True)]
