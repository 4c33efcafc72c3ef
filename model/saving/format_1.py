"""From a classifier of format 1 to the same in format 2."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqcnn.model.compute.arrays import Arrays

NGRAMS = "ngrams.safetensors"
WEIGHTS = "network.safetensors", "linear.safetensors", "classic.safetensors"
_NETWORK = {
    "kind": "sequential_cnn",
    "gru_layers": 1,
    "memory_hops": 0,
    "hidden_units": 128,
    "last_words": 256,
    "transformer_size": 64,
    "transformer_layers": 2,
}
_VECTORS, _WILD = "ParagraphVectors.", 1e9


def upgrade_description(old: dict[str, Any]) -> dict[str, Any]:
    """What a description leaves out had these values."""
    parts = {}
    if network := old["network"]:
        counts = {"channels": network["channels"], "limits": old["reading"]["limits"]}
        parts["network"] = _NETWORK | network["settings"] | counts
    if longest := old["longest_ngram"]:
        parts["linear"] = {"longest": longest, "weighting": old.get("ngram_weighting", "tfidf")}
    return old | {"text": upgrade_text_settings(old["reading"]), "parts": parts or {"classic": {}}}


def upgrade_text_settings(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 masks nothing."""
    return {"shapes": []} | {name: value for name, value in old.items() if name != "limits"}


def check_arrays(arrays: Arrays, words: int) -> None:
    """With no checksums, damage shows only as a wild number, or as an index that leads nowhere."""
    for name, values in arrays.items():
        if not _is_sound(name, values, arrays, words):
            raise ValueError(f"{name} is out of range, or does not fit words.json")


def _is_sound(name: str, values: NDArray[Any], arrays: Arrays, words: int) -> bool:
    match name.split("."):
        case ["keys"]:
            return True
        case ["idf"] | [_, "counts"]:
            return _within(values, 1, _WILD)
        case ["rows", channel]:
            rows = len(arrays[f"vectors.{channel}.table"])
            return len(values) == words and _within(values, 0, rows)
        case [_, "words"]:
            return _within(values, 0, words)
        case ["Forest", "roots"]:
            return _within(values, 0, len(arrays["Forest.nodes"]))
        case ["Forest", "nodes"]:  # A child comes after its parent.
            parents = np.flatnonzero(values[:, 0] >= 0)
            asked, children = values[parents, 0], values[parents, 1:].T
            features = len(arrays["Bag.words"])
            return _within(asked, 0, features) and _within(children, parents + 1, len(values))
        case ["Forest", "vote_offsets"]:
            return _within(np.diff(values, prepend=0, append=len(arrays["Forest.votes"])), 0, _WILD)
        case ["Forest", "vote_classes"]:
            return _within(values, 0, arrays["Forest.classes"][0])
    return _within(values, -_WILD, _WILD)


def _within(values: NDArray[Any], lowest: Any, end: float) -> bool:
    return bool(((values >= lowest) & (values < end)).all())


def upgrade_arrays(arrays: Arrays) -> Arrays:
    """Paragraph Vectors were gensim's, and their order and noise followed from its rules."""
    if f"{_VECTORS}words" not in arrays:
        return arrays
    order = np.argsort(arrays[f"{_VECTORS}counts"], kind="stable")[::-1]
    words, counts = (arrays[_VECTORS + name][order] for name in ("words", "counts"))
    # For the noise, gensim takes a row's number for a word's id, if a word has that id.
    by_id = dict(zip(words.tolist(), counts.tolist(), strict=True))
    noise_counts = np.array([by_id.get(row, count) for row, count in enumerate(counts)], int)
    rates = np.linspace(0.1, 0.005, 6, dtype=np.float32)
    spelt_out = {"words": words, "counts": counts, "noise_counts": noise_counts, "rates": rates}
    return arrays | {_VECTORS + name: array for name, array in spelt_out.items()}
