"""The parts of a saved classifier that need no torch: its description, words and n-grams."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from seqcnn.model.documents import Limits
from seqcnn.model.encoder import Encoder, Reading
from seqcnn.model.errors import InputError
from seqcnn.model.files import read_json, write_json
from seqcnn.model.ngrams import Ngrams
from seqcnn.model.vocabulary import Vocabulary

FORMAT = 1
MANIFEST, _WORDS, _NGRAMS = "classifier.json", "words.json", "ngrams.safetensors"


def save_manifest(folder: Path, encoder: Encoder, description: dict[str, Any]) -> None:
    ngrams = encoder.ngrams
    manifest = {
        "format": FORMAT,
        "reading": asdict(encoder.reading),
        "lowercase": encoder.vocabulary.lowercase,
        "longest_ngram": None if ngrams is None else ngrams.longest,
    }
    write_json(folder / MANIFEST, manifest | description)
    write_json(folder / _WORDS, encoder.vocabulary.words)
    if ngrams is not None:
        save_file({"keys": ngrams.keys, "idf": ngrams.idf}, folder / _NGRAMS)


def load_manifest(folder: Path) -> tuple[dict[str, Any], Encoder]:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} is not a classifier: it has no {MANIFEST}. "
            "Give the folder that `dvc repro` makes, output/classifier."
        )
    with reporting_damage(folder):
        manifest = read_json(folder / MANIFEST)
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{folder} is a classifier of format {manifest['format']}, and this seqcnn reads "
                f"up to format {FORMAT}. Upgrade seqcnn."
            )
        stored, longest = manifest["reading"], manifest["longest_ngram"]
        typed = {
            "limits": Limits(**stored["limits"]),
            "text_columns": tuple(stored["text_columns"]),
        }
        return manifest, Encoder(
            Reading(**stored | typed),
            Vocabulary(read_json(folder / _WORDS), manifest["lowercase"]),
            Ngrams(longest, **load_file(folder / _NGRAMS)) if longest else None,
        )


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        FileNotFoundError,
        SafetensorError,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"The classifier in {folder} is damaged or incomplete ({error}). "
            "Copy the whole folder again, or restore it with `dvc checkout`."
        ) from error
