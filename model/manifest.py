"""The parts of a saved classifier that need no torch: its description, words and n-grams."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file

from seqcnn.model.encoder import Encoder, Reading
from seqcnn.model.errors import InputError
from seqcnn.model.files import read_json, write_arrays, write_json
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
        "ngram_weighting": None if ngrams is None else ngrams.weighting,
    }
    write_json(folder / MANIFEST, manifest | description)
    write_json(folder / _WORDS, encoder.vocabulary.words)
    if ngrams is not None:
        write_arrays(folder / _NGRAMS, {"keys": ngrams.keys, "idf": ngrams.idf})


def load_reading(folder: Path) -> Reading:
    with reporting_damage(folder):
        return Reading.from_json(_read_manifest(folder)["reading"])


def load_manifest(folder: Path) -> tuple[dict[str, Any], Encoder]:
    with reporting_damage(folder):
        manifest = _read_manifest(folder)
        ngrams = None
        if longest := manifest["longest_ngram"]:
            weighting = manifest.get("ngram_weighting", "tfidf")
            ngrams = Ngrams(longest, **load_file(folder / _NGRAMS), weighting=weighting)
        vocabulary = Vocabulary(read_json(folder / _WORDS), manifest["lowercase"])
        return manifest, Encoder(Reading.from_json(manifest["reading"]), vocabulary, ngrams)


def _read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} is not a classifier: it has no {MANIFEST}. "
            "Give the folder that `dvc repro` makes, output/classifier."
        )
    manifest = read_json(folder / MANIFEST)
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{folder} is a classifier of format {manifest['format']}, and this seqcnn reads "
            f"up to format {FORMAT}. Upgrade seqcnn."
        )
    return manifest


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
