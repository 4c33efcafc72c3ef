"""How many sentences of a document, and words of a sentence, training reads."""

from dataclasses import asdict

import numpy as np

from seqcnn.model.arrays import Integers
from seqcnn.model.documents import Documents
from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.padding import choose_limits, word_loss
from seqcnn.pipeline.params import Params


def run(params: Params, outputs: Outputs) -> None:
    documents = Documents.open(paths.word_ids("train"))
    limits = choose_limits(documents, params.padding)
    loss = word_loss(documents, limits)
    write_json(outputs.file(paths.PADDING), {**asdict(limits), "word_loss": loss})
    for name, rows in (
        ("sentences", _histogram(documents.document_offsets, "sentences", "documents")),
        ("words", _histogram(documents.sentence_offsets, "words", "sentences")),
    ):
        write_json(outputs.file(paths.HISTOGRAMS[name]), rows)
    say(f"{limits.sentences} sentences of {limits.words} words lose {loss:.3%} of the words")


def _histogram(offsets: Integers, length: str, count: str) -> list[dict[str, int]]:
    lengths, counts = np.unique_counts(np.diff(offsets))
    return [{length: int(n), count: int(times)} for n, times in zip(lengths, counts, strict=True)]
