"""A new params.yaml, with each param's description beside it."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from seqcnn.model.kinds import FEATURE_KINDS
from seqcnn.pipeline.config.params import Params


def render(params: Params) -> str:
    """A section is left out if nothing reads it and it has its defaults."""
    is_read = {
        "channels": params.needs_network,
        "glove": params.needs_glove,
        "padding": params.needs_network,
        "classic": not params.kinds.isdisjoint(FEATURE_KINDS),
        "language_model": params.language_model.enabled,
    }
    defaults = Params(corpus=params.corpus)
    lines = ["# docs/params.md of seqcnn has every section. What is left out takes its default."]
    for section in fields(params):
        value = getattr(params, section.name)
        if is_read.get(section.name, True) or value != getattr(defaults, section.name):
            lines += ["", f"# {section.metadata['description']}", *_lines(section.name, value)]
    return "\n".join(lines) + "\n"


def _lines(key: str, value: Any, description: str = "") -> Iterator[str]:
    entries: list[tuple[Any, ...]] = list(value.items()) if isinstance(value, dict) else []
    if is_dataclass(value):
        entries = [
            (f.name, getattr(value, f.name), f.metadata["description"]) for f in fields(value)
        ]
    line = f"{scalar(key)}:" if entries else f"{scalar(key)}: {scalar(value)}"
    yield f"{line:<28}  # {description}" if description else line
    yield from (f"  {own}" for entry in entries for own in _lines(*entry))


def scalar(value: Any) -> str:
    is_plain = isinstance(value, str) and value.isidentifier()
    if is_plain and value.lower() not in ("true", "false", "null"):
        return value
    return json.dumps(value, ensure_ascii=False)
