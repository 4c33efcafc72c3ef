"""Results, for a terminal or for a program."""

import json
import re
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from seqcnn.model.explain.explanation import Explanation, Sentence
from seqcnn.model.log import printable
from seqcnn.pipeline.corpus.records import mend

_FAINT_SHARE = 0.03


def as_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2))


def as_lines(lines: Iterable[str]) -> None:
    print(printable("\n".join(lines)))


def in_colour(explanation: Explanation) -> None:
    """Green speaks for the label, and red against it."""
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for sentence in explanation.sentences:
        colour = "green" if sentence.share > 0 else "red"
        style = "dim" if abs(sentence.share) < _FAINT_SHARE else colour
        table.add_row(f"{sentence.share:+.0%}", _with_phrases(sentence), style=style)
    headline = f"{printable(explanation.label)} ({explanation.probability:.1%})"
    Console().print(Text(headline, "bold"), table)


def _with_phrases(sentence: Sentence) -> Text:
    def shown(text: str) -> str:
        return printable(mend(re.sub(r"\s+", " ", text)))

    line, end = Text(), 0
    for phrase in sorted(sentence.phrases, key=lambda phrase: phrase.start):
        line.append(shown(sentence.text[end : phrase.start - sentence.start]))
        line.append(shown(phrase.text), "bold underline")
        end = phrase.end - sentence.start
    return line.append(shown(sentence.text[end:]))
