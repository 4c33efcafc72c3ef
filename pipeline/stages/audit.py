"""The train file's likely wrong labels, as a sheet to correct, and the use of more labels."""

from codecs import BOM_UTF8
from itertools import compress

import polars as pl

from seqcnn.model.compute.arrays import Floats
from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.model.text.batch import Examples
from seqcnn.model.text.vocabulary import Vocabulary
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.corpus.spreadsheets import write_delimited
from seqcnn.pipeline.encoders.encodings import Encodings
from seqcnn.pipeline.evaluation.cross_validation import CrossValidation
from seqcnn.pipeline.evaluation.suspects import weigh_labels
from seqcnn.pipeline.fitting.dataset import SplitReader
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.workspace.job import Job

_MOST_SUSPECTS, _CHARACTERS_SHOWN = 2000, 16_000
"""A spreadsheet's cell holds so many characters of any kind."""


def run(job: Job) -> None:
    paths, words = job.paths, WordCounts.open(job.paths.word_counts).at_least(2)
    reader = SplitReader(paths, Vocabulary(words, lowercase=False))
    labels = pl.concat(read_labels(paths, split) for split in ("train", "dev")).filter(part="train")
    examples, task = reader.examples(labels), reader.task
    links, vectors = labels["link"].to_numpy(), _vectors(job, examples)
    crossed = CrossValidation(examples, task, links, job.params.linear, vectors)
    write_json(job.file(paths.learning_curve), list(crossed.learning_curve()))
    suspects = weigh_labels(crossed.scores, crossed.targets, task)

    rows = suspects.rows[:_MOST_SUSPECTS]
    suggested = ["; ".join(compress(task.classes, own)) for own in suspects.suggested[: len(rows)]]
    listed = labels[rows].select(
        "id",
        label=pl.col("labels").list.join("; "),
        suggested=pl.Series(suggested, dtype=pl.String),
        probability_of_label=pl.Series(suspects.probability[: len(rows)].round(4)),
        text=pl.Series(examples.only(rows).texts, dtype=pl.String).str.head(_CHARACTERS_SHOWN),
    )
    with job.file(paths.suspects).open("wb") as file:
        file.write(BOM_UTF8)  # By which Excel knows the encoding.
        write_delimited([listed], file)
    if len(listed):
        estimate = f"About {suspects.estimate:,} of {len(labels):,} labels are wrong"
        log.info(f"{estimate}. {paths.suspects} lists the {len(listed):,} that most likely are.")
    else:
        log.info("No label stands out as wrong")


def _vectors(job: Job, examples: Examples) -> list[Floats]:
    """Each encoder's, if there was time to encode all of train."""
    if not job.params.blends_encoders:
        return []
    encodings = Encodings.open(job.paths, job.params)
    if len(encodings.rows["train"]) < len(examples):
        return []
    return [encodings.embed(encoder, examples.texts) for encoder in encodings.encoders]
