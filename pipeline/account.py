"""The account of a file's rows: read = kept + dropped, by reason."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from seqcnn.pipeline.labels import common_spellings
from seqcnn.pipeline.readers.table import Place, listing


@dataclass
class Account:
    source: str
    read: int = 0
    kept: int = 0
    mended: int = 0
    """Texts in which half of a character was replaced."""
    unit: str = "line"
    dropped: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))
    spellings: Counter[str] = field(default_factory=Counter)
    conflicts: list[list[str]] = field(default_factory=list)
    """The places of each text that stands more than once with different labels."""

    def as_json(self) -> dict[str, Any]:
        names = common_spellings(self.spellings)
        classes: Counter[str] = Counter()
        for spelling, count in self.spellings.items():
            classes[names[spelling]] += count
        return {
            "source": self.source,
            "unit": self.unit,
            "read": self.read,
            "kept": self.kept,
            "dropped": {reason: len(places) for reason, places in self.dropped.items()},
            "dropped_at": self.dropped,
            "mended": self.mended,
            "classes": dict(classes.most_common()),
            "respelled": {old: new for old, new in names.items() if old != new},
            "conflicts": self.conflicts,
        }


def describe(account: dict[str, Any]) -> Iterator[str]:
    """A stored account, as lines for a person."""
    unit = account["unit"]
    yield f"{account['source']}: {account['read']:,} rows read, {account['kept']:,} kept"
    for reason, places in account["dropped_at"].items():
        yield f"  {len(places):,} dropped, {reason}: {unit} {listing(map(str, places), 8)}"
    if account["mended"]:
        yield f"  {account['mended']:,} texts had half of a character, which was replaced"
    if account["classes"]:
        counts = (f"{name[:28]} {count:,}" for name, count in account["classes"].items())
        yield f"  classes: {listing(counts, 12)}"
    for old, new in list(account["respelled"].items())[:12]:
        yield f'  the label "{old}" counts as "{new}"'
    if conflicts := account["conflicts"]:
        yield (
            f"  {len(conflicts):,} texts stand more than once with conflicting labels, "
            f"first at {unit} {listing(conflicts[0], 8)}"
        )
