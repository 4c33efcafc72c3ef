"""From the labels as they were typed to the task, and to matrices of targets."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from seqcnn.model.errors import InputError
from seqcnn.model.files import read_json
from seqcnn.model.task import Task
from seqcnn.pipeline.config.params import Corpus, Split
from seqcnn.pipeline.corpus.labels import count_spellings, fold, likely_separator, respell
from seqcnn.pipeline.corpus.readers.table import listing
from seqcnn.pipeline.corpus.settling import settle_labels
from seqcnn.pipeline.workspace.paths import Paths

_MOST_GRADES = 20


def decide_task(rows: pl.DataFrame, corpus: Corpus) -> tuple[pl.DataFrame, Task, list[str]]:
    """The rows in train's commonest spelling of each label, train's task, and notes."""
    spellings = count_spellings(rows.lazy().filter(part="train"))
    rows, notes = settle_labels(in_spelling_of(rows, spellings["name"]), corpus)
    labels = rows.filter(part="train")["labels"]
    classes, column = sorted(labels.explode().unique()), listing(corpus.label_columns)
    if len(classes) < 2:
        raise InputError(
            f'The train file has {"only one class" if classes else "no class"} in "{column}" '
            f"({listing(classes)}), and a classifier needs two or more. "
            f"Check corpus.label_column in params.yaml. {' '.join(notes)}".strip()
        )
    if corpus.label_separator is None and (separator := likely_separator(set(classes))):
        raise InputError(
            f'The labels in "{column}" look like lists '
            f"({listing((c for c in classes if separator in c), 3)}). Set corpus.label_separator "
            f'in params.yaml to "{separator}", or to "" if each is one class.'
        )
    if len(classes) > _MOST_GRADES and _are_amounts(classes):
        notes.append(
            f"Each of the {len(classes):,} numbers is a class of its own. If they are amounts, "
            'give ranges in corpus.labels, such as {"<3": low, "*": high}.'
        )
    return rows, Task(classes, (labels.list.len() != 1).any()), notes


def in_spelling_of(rows: pl.DataFrame, classes: Iterable[str]) -> pl.DataFrame:
    names, typed = {fold(name): name for name in classes}, rows["labels"].explode().unique()
    return rows.with_columns(respell({own: names.get(fold(own), own.strip()) for own in typed}))


def task_after_splitting(rows: pl.DataFrame, task: Task, settings: Split) -> Task:
    """Sheets may bring new classes, and by time all of a class's documents may be test's."""
    labels = rows.filter(part="train")["labels"]
    present = set(labels.explode())
    classes = present if settings.time_column else present | set(task.classes)
    if len(classes) < 2:
        raise InputError(
            f"The rows before test have only one class ({listing(classes)}). "
            "Lower split.test, or remove split.time_column."
        )
    is_same = classes == set(task.classes)
    multilabel = task.multilabel or (labels.list.len() != 1).any()
    return Task(task.classes if is_same else sorted(classes), multilabel)


def _are_amounts(classes: list[str]) -> bool:
    are_numbers = all(re.fullmatch(r"-?\d*\.?\d+", name) for name in classes)
    return are_numbers and any("." in fold(name) for name in classes)


def check_unknown_labels(rows: pl.DataFrame, task: Task) -> Iterator[str]:
    """Yields a note for each split that has some."""
    for split in ("dev", "test"):
        labels = rows.filter(part=split)["labels"].explode()
        unknown = labels.filter(~labels.is_in(task.classes))
        names = listing(unknown.unique(maintain_order=True), 8)
        if 2 * len(unknown) > len(labels):
            raise InputError(
                f"Most labels of the {split} file ({names}) are not among train's "
                f"({listing(task.classes, 8)}). Rename them with corpus.labels in params.yaml."
            )
        if len(unknown):
            yield f"{len(unknown):,} {split} labels are not in train, so count as errors: {names}"


def label_matrix(labels: pl.Series, classes: list[str]) -> csr_array:
    """[documents, classes], true where a document has the class. Other labels are left out."""
    columns = pl.DataFrame({"labels": classes}).with_row_index("column")
    pairs = pl.DataFrame({"labels": labels}).with_row_index("row").explode("labels")
    rows, found = pairs.join(columns, "labels").select("row", "column").to_numpy().T
    return csr_array((np.ones(len(rows), bool), (rows, found)), (len(labels), len(classes)))


def read_task(paths: Paths) -> Task:
    return Task(**read_json(paths.task))


def read_labels(paths: Paths, split: str) -> pl.DataFrame:
    """The split's rows, as `assign_others` gives them."""
    return pl.read_parquet(paths.labels_of(split), glob=False)
