"""A column as a user names it: by name, by number, or by a dotted path into nested values."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_DEEPEST_PATH = 8


class Column(NamedTuple):
    key: str
    """In the table's own spelling."""
    steps: tuple[str, ...] = ()
    """From that column's cell to the value within it."""

    def __str__(self) -> str:
        return ".".join((self.key, *self.steps))

    def of(self, row: Mapping[str, Any]) -> Any:
        return dig(row.get(self.key), self.steps) if self.steps else row.get(self.key)


def dig(value: Any, steps: Sequence[str]) -> Any:
    """A number picks one item of a list, from 0. A name goes into every item."""
    if not steps:
        return value
    step, *rest = steps
    match value:
        case list() if step.isdecimal():
            return dig(value[int(step)], rest) if int(step) < len(value) else None
        case list():
            found = [own for item in value if (own := dig(item, steps)) is not None]
            lists = (own if isinstance(own, list) else [own] for own in found)
            return [item for own in lists for item in own] if found else None
        case dict():
            key = step if step in value else next((k for k in value if same_name(k, step)), None)
            return dig(value.get(key), rest)
    return None


def paths_in(value: Any, above: tuple[str, ...] = ()) -> Iterator[str]:
    """Each dotted path that leads to something, without numbers."""
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                yield from paths_in(item, above)
    elif isinstance(value, dict) and len(above) < _DEEPEST_PATH:
        for key, inner in value.items():
            yield ".".join(path := (*above, key))
            yield from paths_in(inner, path)


def without_numbers(path: str) -> str:
    return ".".join(step for step in path.split(".") if not step.isdecimal())


def is_number(column: str) -> bool:
    """A year is a name."""
    return column.isdecimal() and len(column) < 4


def folded(name: str) -> str:
    return " ".join(name.casefold().split())


def same_name(one: str, other: str) -> bool:
    return folded(one) == folded(other)
