"""`seqcnn evaluate`: a saved classifier's scores on new files, and their drift."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from seqcnn.commands.new_labels import MONTH, NewFile
from seqcnn.model.classifier import Classifier
from seqcnn.model.errors import InputError
from seqcnn.model.log import log, progress
from seqcnn.model.routing import Answers
from seqcnn.pipeline.corpus.classes import in_spelling_of
from seqcnn.pipeline.corpus.labels import fold
from seqcnn.pipeline.corpus.readers.table import listing
from seqcnn.pipeline.corpus.settling import settle_labels
from seqcnn.pipeline.corpus.times import looks_like_dates, read_times
from seqcnn.pipeline.evaluation.comparison import paired_p_value
from seqcnn.pipeline.evaluation.drift import drift, profile
from seqcnn.pipeline.evaluation.likeness import MOST_GROUPED, topics
from seqcnn.pipeline.evaluation.metrics import Evaluation

_CHARACTERS_KEPT, _MOST_VALUES = 300, 200


def evaluate(
    files: Sequence[NewFile], against: Classifier | None, date_order: str
) -> dict[str, Any]:
    """What `--json` prints."""
    classifier, by = files[0].classifier, files[0].by
    rows, (found, *others) = _classify(files, [classifier, *filter(None, [against])])
    rows = rows.with_columns(time=_groups(rows, by, date_order) if by else "time")
    labelled = _labelled(rows, files[0])
    if against and not len(labelled):
        raise InputError("--against needs labels, and there are none. Give --label-column.")
    scored, whole = (labelled, _evaluation(found, labelled)) if len(labelled) else (rows, found)

    result = _scores(whole)
    result["routing"]["target"] = classifier.router.rule.precision
    if isinstance(whole, Evaluation):
        result["error_interval"] = whole.error_interval()
        result["classes"] = {row.pop("name"): row for row in whole.class_scores()}
        result["unknown_labels"] = _unknown_labels(labelled, classifier)
        for other in others:
            result["against"] = _compared(whole, _evaluation(other, labelled), labelled)
    if scored["file"].n_unique() > 1:
        result["files"] = _scores_by(scored["file"], whole)
    if by:
        result["by"] = _scores_by(scored["time"], whole)
    if usual := classifier.about.get("dev"):
        result["drift"] = drift(profile(found), usual)
    return result | {"set_aside": _set_aside(classifier, found, rows["text"])}


def _classify(
    files: Sequence[NewFile], classifiers: list[Classifier]
) -> tuple[pl.DataFrame, list[Answers]]:
    """The rows keep only the start of their texts."""
    frames, answers = [], []
    for file in files:
        for rows in progress(file.rows(), f"Scoring {file.path}"):
            answers.append([own.classify(rows["text"].to_list()) for own in classifiers])
            inner = pl.col("place").str.extract(r"^(.*):\d+$")  # One of a folder's tables.
            name = pl.concat_str(pl.lit(str(file.path)), inner, separator="/", ignore_nulls=True)
            frames.append(rows.with_columns(pl.col("text").str.head(_CHARACTERS_KEPT), file=name))
    if not sum(map(len, frames)):
        raise InputError(f"{files[0].path} has no texts. Check the file, or give --text-column.")
    joined = list(map(Answers.concatenate, zip(*answers, strict=True)))
    return pl.concat(frames).with_row_index("row"), joined


def _labelled(rows: pl.DataFrame, file: NewFile) -> pl.DataFrame:
    corpus = file.corpus
    if corpus.empty_label == "auto":
        meaning: Any = "none" if file.classifier.task.multilabel else "unlabeled"
        corpus = replace(corpus, empty_label=meaning)
    settled = settle_labels(rows.with_columns(part=pl.lit("train")), corpus)[0].filter(part="train")
    if 0 < len(settled) < len(rows):
        log.info(f"{len(settled):,} of {len(rows):,} rows are scored, and all count for drift")
    return settled


def _evaluation(found: Answers, labelled: pl.DataFrame) -> Evaluation:
    labels = in_spelling_of(labelled, found.task.classes)["labels"]
    own = Evaluation.of(found.only(labelled["row"].to_numpy()), labels)
    if own.unknown_labels.any() and not own.actual.any():
        raise InputError(
            f"None of the labels ({listing(labels.explode().unique(maintain_order=True), 8)}) is "
            f"one of the classes ({listing(found.task.classes, 8)}). Check --label-column."
        )
    return own


def _unknown_labels(labelled: pl.DataFrame, classifier: Classifier) -> dict[str, int]:
    known, counts = set(map(fold, classifier.task.classes)), Counter(labelled["labels"].explode())
    return {name: count for name, count in counts.most_common() if fold(name) not in known}


def _scores(found: Answers) -> dict[str, Any]:
    if isinstance(found, Evaluation):
        return {**found.summary(), "routing": found.routing()}
    return {"documents": len(found), "routing": {"answered": float(1 - found.needs_review.mean())}}


def _scores_by(groups: pl.Series, found: Answers) -> dict[str, Any]:
    return {name: _scores(found.only((groups == name).to_numpy())) for name in sorted({*groups})}


def _compared(ours: Evaluation, theirs: Evaluation, labelled: pl.DataFrame) -> dict[str, Any]:
    """`fixed` has the rows that only ours gets right."""
    rows = labelled.select("id", "file", "text", "labels").with_columns(
        now=pl.Series(ours.labels.tolist()), before=pl.Series(theirs.labels.tolist())
    )
    return _scores(theirs) | {
        "p": paired_p_value(ours.tallies, theirs.tallies),
        "fixed": rows.filter(theirs.wrong & ~ours.wrong).to_dicts(),
        "broken": rows.filter(ours.wrong & ~theirs.wrong).to_dicts(),
    }


def _groups(rows: pl.DataFrame, by: str, date_order: str) -> pl.Series:
    """Dates go by month."""
    cells = rows["time"].str.strip_chars()
    are_unix_times = by.casefold() == MONTH and cells.n_unique() > _MOST_VALUES
    if are_unix_times or looks_like_dates(cells.unique(maintain_order=True)[:100].to_list()):

        def where(row: int) -> str:
            return f"{rows['file'][row]}, row {rows['place'][row]},"

        cells = read_times(cells, date_order, where, "--date-order").dt.strftime("%Y-%m")
    if cells.n_unique() > _MOST_VALUES:
        raise InputError(
            f'"{by}" has {cells.n_unique():,} different values, and --by takes {_MOST_VALUES}. '
            "Give a column with fewer."
        )
    return cells.replace("", None).fill_null("(none)")


def _set_aside(classifier: Classifier, found: Answers, texts: pl.Series) -> list[dict[str, Any]]:
    def sample(chosen: Any) -> list[str]:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(chosen))
        return texts[rows[:MOST_GROUPED]].to_list()

    return topics(
        classifier, sample(found.needs_review & ~found.empty), sample(~found.needs_review)
    )
