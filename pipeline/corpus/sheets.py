"""Sheets that seqcnn wrote and a person filled in: suggestions to label, and suspect labels."""

from pathlib import Path

import polars as pl

from seqcnn.model.errors import InputError
from seqcnn.model.task import Task
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus.labels import fold
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.table import Request, Table, listing
from seqcnn.pipeline.corpus.row_labels import State
from seqcnn.pipeline.corpus.spreadsheets import without_escape

SUGGESTED, DOUBT = "suggested", "probability_of_label"
"""Every sheet has the first column, and that of suspect labels the second too."""
NEW_LABELS, CORRECTIONS = "new labels", "corrections"
_COLUMNS = "id", "text", "label", SUGGESTED


def kind_of_sheet(source: Path) -> str | None:
    if not source.is_file():
        return None
    try:
        table: Table = next(read_tables(source, Request(text_columns=_COLUMNS)))
        is_sheet = SUGGESTED in map(fold, table.columns) and all(map(table.find, _COLUMNS))
    except InputError:  # The corpus's own settings may yet read it.
        return None
    return (CORRECTIONS if table.find(DOUBT) else NEW_LABELS) if is_sheet else None


def settings_of_sheet(corpus: Corpus) -> Corpus:
    """It has the same columns whatever the corpus's are, and the classes' final names."""
    return Corpus(files=corpus.files, label_separator="", answer_column="")


def apply_sheets(
    rows: pl.DataFrame, sheets: pl.DataFrame, task: Task
) -> tuple[pl.DataFrame, list[str]]:
    """A filled row corrects the document of its text, or else of its id, or else joins train.

    Of several for one document, the last counts. Test's rows are left as they are.
    """
    if not len(sheets):
        return rows, []
    sheets = sheets.with_columns(labels=_classes(sheets["labels"], task))
    is_filled = pl.col("state").eq(State.LABELLED.value)
    is_filled |= pl.col("state").eq(State.EMPTY.value) & task.multilabel
    labelled = rows.filter(pl.col("part").is_in(["train", "dev", "test"]))
    sheets = sheets.with_columns(digest=_digests(sheets, labelled))
    filled = sheets.filter(is_filled).unique("digest", keep="last")
    fixes = filled.select("digest", fixed="labels")
    rows = rows.join(fixes, "digest", "left", maintain_order="left")
    rows = rows.with_columns(fixed=pl.when(pl.col("part").is_in(["train", "dev"])).then("fixed"))
    changed = len(rows.filter(pl.col("fixed") != pl.col("labels")))
    rows = rows.with_columns(labels=pl.coalesce("fixed", "labels")).drop("fixed")

    is_new = ~pl.col("digest").is_in(labelled["digest"].implode())
    is_new &= pl.col("sheet") == NEW_LABELS
    is_last = pl.struct("digest", is_filled).is_last_distinct()
    part = pl.when(is_filled).then(pl.lit("train")).otherwise(pl.lit("unlabeled"))
    sheets = sheets.with_columns(part=pl.when(is_new & is_last).then(part))
    added = len(sheets.filter(part="train"))
    notes = [f"From filled-in sheets: {added:,} new documents, and {changed:,} corrected labels"]
    if new := sorted(set(filled["labels"].explode()) - set(task.classes)):
        notes.append(f"New classes in those sheets: {listing(new)}")
    return pl.concat([rows, sheets.drop("time")], how="diagonal"), notes


def _classes(cells: pl.Series, task: Task) -> pl.Series:
    """In the classes' own spelling. `;` joins several, unless a class's name holds it."""
    names = {fold(name): name for name in task.classes}

    def classes(cell: str) -> list[str]:
        cell = without_escape(cell)
        typed = [cell] if fold(cell) in names else filter(str.strip, cell.split(";"))
        return [names.setdefault(fold(own), " ".join(own.split())) for own in typed]

    lists = [sorted({name for cell in own for name in classes(cell)}) for own in cells.to_list()]
    return pl.Series(lists, dtype=pl.List(pl.String))


def _digests(sheets: pl.DataFrame, labelled: pl.DataFrame) -> pl.Series:
    """The text goes before the id, which a spreadsheet may strip of its zeros."""
    by_id = dict(labelled.filter(pl.col("id").is_unique()).select("id", "digest").iter_rows())
    known, digests = set(labelled["digest"]), []
    for row in sheets.iter_rows(named=True):
        digest = row["digest"]
        if row["sheet"] == CORRECTIONS and digest not in known:
            digest = by_id.get(without_escape(row["id"]))
            if digest is None:
                raise InputError(
                    f"The sheet of corpus.files.{row['file']} corrects a label in row "
                    f"{row['place']}, but no document has its text, or alone has its id "
                    f'"{row["id"]}". Remove the row.'
                )
        digests.append(digest)
    return pl.Series(digests, dtype=pl.UInt64)
