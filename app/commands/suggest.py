"""`seqcnn suggest`: the rows of a file that are most worth labelling."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from seqcnn.commands.sources import Source
from seqcnn.commands.writers import check_extension
from seqcnn.model.blend import Predictions
from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Floats
from seqcnn.model.errors import InputError
from seqcnn.model.log import log
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.table import Request, as_text
from seqcnn.pipeline.corpus.records import digests, mend
from seqcnn.pipeline.corpus.sheets import SUGGESTED, kind_of_sheet
from seqcnn.pipeline.evaluation.likeness import varied, vectors_of

_CANDIDATES_FOR_A_ROW = 4


def suggest(classifier: Classifier, blocks: Iterable[Source], count: int) -> pl.DataFrame:
    """One row from each of `count` clusters of the least sure. The file may be of any size.

    If only some rows have a label in the file, those are passed over.
    """
    if classifier.router.rule.precision is None:
        raise InputError(
            "This classifier is from an earlier release, and does not know which texts it was "
            "trained on. Train it again with `dvc repro`."
        )
    best = pl.DataFrame()
    for block in blocks:
        together = pl.concat([best, _candidates(classifier, block)], how="diagonal")
        ranked = together.sort("is_labelled", "margin", maintain_order=True)
        best = ranked.unique("digest", keep="first", maintain_order=True)
        best = best.head(_CANDIDATES_FOR_A_ROW * count)
    if not len(best):
        raise InputError("The file has no text that the classifier has not seen. Give new ones.")
    best = best.filter(is_labelled=best["is_labelled"][0])
    if len(best) < count:
        log.warning(f"Warning: only {len(best):,} rows are left to label")
    chosen = best[varied(vectors_of(classifier, best["text"].to_list()), count)]
    return chosen.select("id", "text", SUGGESTED, "confidence", label=pl.lit(None, pl.String))


def check_not_filled(output: Path) -> Path:
    """The same command is run in each round, and must not replace the last round's work."""
    check_extension(output)
    if kind_of_sheet(output):
        table = next(read_tables(output, Request(text_columns=("text", "label"))))
        label = table.require("label", "")
        if any(as_text(label.of(row)).strip() for _, row in table.rows):
            raise InputError(f"{output} has labels filled in. Give the new sheet another name.")
    return output


def _candidates(classifier: Classifier, block: Source) -> pl.DataFrame:
    texts = list(map(mend, block.texts))
    found = classifier.classify(texts)
    names = map("; ".join, found.labels) if found.task.multilabel else found.labels
    is_labelled = [
        any(map(str.strip, cells)) for _, *cells in zip(texts, *block.kept.values(), strict=True)
    ]
    rows = pl.DataFrame(
        {
            "id": pl.Series(block.ids, dtype=pl.String),
            "text": pl.Series(texts, dtype=pl.String),
            SUGGESTED: pl.Series(list(names), dtype=pl.String),
            "confidence": found.confidence.round(3),
            "margin": _margins(found),
            "digest": digests(texts),
            "is_labelled": pl.Series(is_labelled, dtype=pl.Boolean),
        }
    )
    return rows.filter(~(found.empty | classifier.may_have_seen(texts)))


def _margins(found: Predictions) -> Floats:
    """[texts]: how far the answer is ahead of the next likeliest."""
    if found.task.multilabel:
        return 2 * found.confidence - 1
    return np.diff(np.partition(found.probabilities, -2)[:, -2:])[:, 0]
