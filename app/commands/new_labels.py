"""A file on which a saved classifier is checked, read as its training read its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from seqcnn.commands.sources import text_columns_in
from seqcnn.model.classifier import Classifier
from seqcnn.model.errors import InputError
from seqcnn.model.log import log
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus.account import Account, describe_reading
from seqcnn.pipeline.corpus.ingestion import NEW, NEW_TEXTS, read_documents, request_for
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.columns import is_number
from seqcnn.pipeline.corpus.readers.table import Table, as_text, listing
from seqcnn.pipeline.corpus.times import looks_like_dates

MONTH = "month"
_OF_LABELS = (
    *("label_column", "labels", "label_separator", "label_first"),
    *("empty_label", "merge_rows", "answer_column"),
)
"""The params that say what a label means. The others describe the training files alone."""


@dataclass(frozen=True)
class NewFile:
    path: Path
    classifier: Classifier
    given: Mapping[str, Any]
    """The params of `corpus` that the user has set by flags."""
    by: str | None

    @property
    def corpus(self) -> Corpus:
        stored, text = self._params("corpus"), self.classifier.tokenizer.settings
        known = {param: stored[param] for param in _OF_LABELS if param in stored}
        known |= {"text_column": text.text_columns, "id_column": text.id_column}
        if self.classifier.task.multilabel and known.get("label_separator") is None:
            known["label_separator"] = ";"  # As `predict` writes them.
        # A file may have the classes' own names, which `"*"` must not take.
        names = (name for name in self.classifier.task.classes if any(map(str.isalpha, name)))
        known["labels"] = {name: name for name in names} | known.get("labels", {})
        try:
            return Corpus(files={"train": str(self.path)}, **known | dict(self.given))
        except ValueError as error:
            raise InputError(f"{error}. Correct --label-column or --text-column.") from error

    def rows(self) -> Iterator[pl.DataFrame]:
        """As ingest gives them, with the column of `by` as `time`."""
        corpus, account = self.corpus, Account(str(self.path))
        table = next(read_tables(self.path, request_for(corpus, NEW)))
        is_named = "text_column" in self.given
        texts = tuple(map(str, text_columns_in(table, corpus.text_columns, is_named)))
        labels = self._label_columns(table, corpus)
        corpus = replace(corpus, text_column=texts, label_column=labels or corpus.label_column)
        split, by = NEW if labels else NEW_TEXTS, self._by_column(table)
        for batch in read_documents(self.path, split, corpus, account, by):
            yield pl.DataFrame(batch)
        if account.read > account.kept or account.remarks:
            log.warning(
                "\n".join(describe_reading(vars(account) | {"dropped_at": account.dropped}))
            )

    def _label_columns(self, table: Table, corpus: Corpus) -> tuple[str, ...]:
        names = corpus.label_columns
        if "label_column" in self.given:
            return tuple(str(table.require(name, "Correct --label-column.")) for name in names)
        suit_another_layout = table.has_header and any(map(is_number, names))
        for tried in [names, ("label",), ("labels",)][bool(suit_another_layout) :]:
            if all(map(table.find, tried)):
                return tuple(tried)
        log.warning(
            f'{self.path} has no column "{listing(names)}", so only drift is measured. '
            "If it has labels, name them with --label-column."
        )
        return ()

    def _by_column(self, table: Table) -> str | None:
        """`month` stands for the column of dates."""
        if self.by is None or self.by.casefold() != MONTH or table.find(self.by):
            return self.by and str(table.require(self.by, "Correct --by."))
        if (usual := self._params("split").get("time_column")) and table.find(usual):
            return usual
        rows = [row for _, row in islice(table.rows, 100)]
        dated = [
            n for n in table.columns if looks_like_dates([as_text(row.get(n)) for row in rows])
        ]
        if len(dated) != 1:
            raise InputError(
                f"It is not plain which column of {table.name} has the dates (it has: "
                f"{listing(dated or table.columns)}). Give its name after --by."
            )
        return dated[0]

    def _params(self, section: str) -> dict[str, Any]:
        return self.classifier.about.get("params", {}).get(section, {})
