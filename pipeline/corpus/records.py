"""From a table's rows to texts with their ids, for training and for predicting."""

from collections.abc import Iterator
from hashlib import sha1
from itertools import compress
from typing import NamedTuple

import numpy as np

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.errors import InputError
from seqcnn.model.text.normalize import SURROGATES, paragraphs
from seqcnn.pipeline.corpus.readers.columns import Column
from seqcnn.pipeline.corpus.readers.table import (
    MAX_CHARACTERS,
    Place,
    Row,
    ShownDate,
    Table,
    as_text,
)

_BLOCK_ROWS, _BLOCK_CHARACTERS = 20_000, 4_000_000


class Block(NamedTuple):
    """Rows that follow each other, by column."""

    places: list[Place]
    rows: list[Row]
    texts: list[str]

    def only(self, keep: list[bool]) -> Block:
        return Block._make(list(compress(column, keep)) for column in self)


def blocks(table: Table, text_columns: list[Column]) -> Iterator[Block]:
    """The rows in blocks of bounded size, of which the last may be empty.

    Several text columns become paragraphs.
    """
    block, characters = Block([], [], []), 0
    first, *others = text_columns
    for place, row in table.rows:
        text = as_text(first.of(row))
        if others:
            text = "\n\n".join(filter(None, [text, *(as_text(own.of(row)) for own in others)]))
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"{table.where(place)}, has a text of {len(text):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Shorten it or remove it."
            )
        block.places.append(place)
        block.rows.append(row)
        block.texts.append(text)
        characters += len(text)
        if len(block.rows) >= _BLOCK_ROWS or characters >= _BLOCK_CHARACTERS:
            yield block
            block, characters = Block([], [], []), 0
    yield block


def cells(block: Block, column: Column) -> list[str]:
    typed = map(column.of, block.rows)
    return [own if type(own) is str and own.isascii() else mend(as_text(own)) for own in typed]


def times(block: Block, column: Column) -> list[str]:
    """A workbook knows which number is the day, however it shows a date."""
    typed = map(column.of, block.rows)
    return [own.iso if isinstance(own, ShownDate) else mend(as_text(own)) for own in typed]


def is_blank(row: Row) -> bool:
    return not any(as_text(cell).strip() for cell in row.values())


def digests(texts: list[str]) -> Integers:
    """64 bits for each text, the same for copies that differ only in case, spacing or markup."""
    squeezed = ("".join(paragraphs(text)).lower().encode().translate(None, b" ") for text in texts)
    hashes = [sha1(text, usedforsecurity=False).digest()[:8] for text in squeezed]
    return np.frombuffer(b"".join(hashes), "<u8")


def mend(text: str) -> str:
    """JSON can hold half of an emoji, which no encoding can write."""
    return text if text.isascii() else SURROGATES.sub("\ufffd", text)
