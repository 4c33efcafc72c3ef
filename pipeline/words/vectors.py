"""Word vectors in files: ours in Arrow and as text, and pretrained ones from elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa

from seqcnn.model.compute.arrays import Floats
from seqcnn.model.errors import InputError
from seqcnn.pipeline.corpus.readers.damage import reporting_damage
from seqcnn.pipeline.corpus.readers.streams import open_text


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    """The commonest first."""
    vectors: Floats
    """[words, dim]"""

    def save(self, path: Path) -> None:
        vectors = pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), self.vectors.shape[1])
        batch = pa.record_batch({"word": pa.array(self.words, pa.string()), "vector": vectors})
        with pa.ipc.new_file(str(path), batch.schema) as file:
            file.write_batch(batch)

    @classmethod
    def open(cls, path: Path) -> Self:
        words, vectors = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0).columns
        table = vectors.flatten().to_numpy().reshape(-1, vectors.type.list_size)
        return cls(words.to_pylist(), table)

    def save_as_text(self, path: Path) -> None:
        """In word2vec's text format."""
        with path.open("wb", buffering=0) as file:
            file.write(b"%d %d\n" % self.vectors.shape)
            rows = pl.DataFrame(self.vectors, orient="row").insert_column(0, pl.Series(self.words))
            rows.write_csv(file, include_header=False, separator=" ", quote_style="never")


def read_pretrained(source: str, max_words: int) -> WordVectors:
    """The commonest words of a GloVe, word2vec or fastText text file, or of a spaCy model."""
    if Path(source).is_file():
        return _read_text(Path(source), max_words)
    if not (Path(source).exists() or source.isidentifier()):
        raise InputError(f"{source} does not exist. Correct the channel's source in params.yaml.")
    return _read_spacy(source, max_words)


def _read_text(path: Path, max_words: int) -> WordVectors:
    words, vectors = [], []
    with reporting_damage(path), open_text(path, "utf-8-sig", errors="replace") as file:
        lines: Iterator[tuple[int, str]]
        lines = ((n, line.rstrip(" \r\n")) for n, line in enumerate(file, 1) if line.strip())
        number, first = next(lines, (1, ""))
        fields = first.split(" ")
        if len(fields) == 2 and all(map(str.isdecimal, fields)):
            dim = int(fields[1])
        else:
            dim, lines = sum(map(_is_number, fields[1:])), chain([(number, first)], lines)
        for number, line in islice(lines, max_words):
            # A word may hold spaces, as `. . .` does in glove.840B.
            word, *numbers = line.rsplit(" ", dim)
            try:
                vector = np.array(numbers, np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if not dim or len(vector) != dim or not np.isfinite(vector).all():
                raise InputError(
                    f"{path}, line {number}, is not a word and then {dim or 'some'} numbers. "
                    "Give a GloVe, word2vec or fastText file in its text format, not a binary one."
                )
            words.append(word)
            vectors.append(vector)
    if not words:
        raise InputError(f"{path} holds no word vectors. Correct channels in params.yaml.")
    return WordVectors(words, np.stack(vectors))


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _read_spacy(name: str, max_words: int) -> WordVectors:
    from seqcnn.model.text.segmenter import load_pipeline  # spaCy takes seconds to import.

    vocab = load_pipeline(name, exclude=["ner", "parser", "tagger", "tok2vec"]).vocab
    # The keys are in order of frequency. The rows are not, and several words may share one.
    entries = list(islice(vocab.vectors.key2row.items(), max_words))
    if not entries:
        raise InputError(
            f'The spaCy model "{name}" has no table of word vectors. '
            "Set the channel's source to one that has, such as en_core_web_lg."
        )
    table = np.asarray(vocab.vectors.data, np.float32)
    return WordVectors([vocab.strings[key] for key, _ in entries], table[[r for _, r in entries]])
