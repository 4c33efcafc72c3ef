"""The account of a file's rows: read = kept + dropped, by reason."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from seqcnn.pipeline.corpus.labels import count_spellings, respell
from seqcnn.pipeline.corpus.readers.table import Place, Remarks, Table, describe_remarks, listing
from seqcnn.pipeline.corpus.row_labels import State


@dataclass
class Account:
    source: str
    read: int = 0
    kept: int = 0
    mended: int = 0
    """Texts in which half of a character was replaced."""
    unit: str = "line"
    dropped: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))
    remarks: Remarks = field(default_factory=lambda: defaultdict(list))

    def add_remarks(self, table: Table, file: str) -> None:
        """`file` goes before a line's number."""
        for remark, places in table.remarks.items():
            self.remarks[remark] += [
                f"{file}{own}" if isinstance(own, int) else own for own in places
            ]

    def as_json(self, documents: Path) -> dict[str, Any]:
        """`documents` holds the rows that were kept."""
        rows = pl.scan_parquet(documents, glob=False).filter(state=State.LABELLED.value)
        spellings = count_spellings(rows)
        names = dict(spellings.select("spelling", "name").iter_rows())
        classes = spellings.group_by("name").agg(pl.sum("count"))
        return vars(self) | {
            "dropped": {reason: len(places) for reason, places in self.dropped.items()},
            "dropped_at": self.dropped,
            "classes": dict(classes.sort(["count", "name"], descending=[True, False]).iter_rows()),
            "respelled": {old: new for old, new in names.items() if old != new},
            "conflicts": _conflicts(rows, names) if names else [],
        }


def _conflicts(rows: pl.LazyFrame, names: dict[str, str]) -> list[list[str]]:
    """For each text that has copies with other labels: its first place, and theirs."""
    digest, labels = pl.col("digest"), pl.col("labels")
    repeated = rows.select(digest.sort()).filter(digest == digest.shift()).collect().to_series()
    copies = rows.select(digest, "place", labels).filter(digest.is_in(repeated.implode())).collect()
    differs = labels != labels.first().over(digest)
    disputed = copies.with_columns(respell(names)).filter(digest.is_first_distinct() | differs)
    places = disputed.group_by(digest, maintain_order=True).agg("place")["place"]
    return places.filter(places.list.len() > 1).to_list()


def describe_reading(account: dict[str, Any]) -> Iterator[str]:
    unit = account["unit"]
    yield f"{account['source']}: {account['read']:,} rows read, {account['kept']:,} kept"
    for reason, places in account["dropped_at"].items():
        yield f"  {len(places):,} dropped, {reason}: {unit} {listing(map(str, places), 8)}"
    yield from (f"  {line}" for line in describe_remarks(account["remarks"]))
    if account["mended"]:
        yield f"  {account['mended']:,} texts had half of a character, which was replaced"


def describe(account: dict[str, Any]) -> Iterator[str]:
    """A stored account, as lines for a person."""
    unit = account["unit"]
    yield from describe_reading(account)
    if account["classes"]:
        counts = (f"{name[:28]} {count:,}" for name, count in account["classes"].items())
        yield f"  classes: {listing(counts, 12)}"
    for old, new in list(account["respelled"].items())[:12]:
        yield f'  the label "{old}" counts as "{new}"'
    if conflicts := account["conflicts"]:
        yield (
            f"  {len(conflicts):,} texts stand more than once with conflicting labels, "
            f"first at {unit} {listing(conflicts[0], 8)}. If each such text has all of those "
            "labels, set corpus.merge_rows to true."
        )
