"""Which encoders suit a corpus. Only `init` and the estimator choose: a run never does."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import batched
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.model.kinds import NETWORK_KINDS
from seqcnn.model.log import log
from seqcnn.pipeline.config.params import ENCODER, Params
from seqcnn.pipeline.config.params_file import Tree, put, validate
from seqcnn.pipeline.encoders.hub import fetch

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
"""The first knows intents better, and the second sentiment and topics."""
MULTILINGUAL = ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",)
_SAMPLES, _TEXTS_IN_A_SAMPLE, _CHARACTERS_OF_A_TEXT, _LEAST_ENGLISH = 50, 4, 200, 0.8


def choose_encoders(params: Params, texts: Sequence[str]) -> list[str]:
    """Fetched and pinned. There are none if they cannot be had, or one model is wanted alone."""
    if params.model.kind not in NETWORK_KINDS or not params.model.blend:
        return []
    is_english = params.corpus.language == "en" and _is_english(texts)
    try:
        return list(map(pinned, ENGLISH if is_english else MULTILINGUAL))
    except InputError as error:
        log.warning(f"Warning: {error} So no encoder is used, and a small corpus will score worse.")
        return []


def pinned(source: str) -> str:
    """A hub name is fetched, and gets the hash of its revision."""
    snapshot = fetch(source)
    log.info(f"Encoder: {snapshot.name.partition('@')[0]}, {snapshot.bytes / 1e6:,.0f} MB")
    return source if Path(source).is_dir() else snapshot.name


def put_encoders(tree: Tree, sources: Sequence[str]) -> None:
    """With none, a preset's channel from an encoder goes too."""
    put(tree, "pretrained.models", list(sources))
    if not sources and isinstance(channels := tree.get("channels"), dict):
        tree["channels"] = {name: own for name, own in channels.items() if not _is_encoder(own)}


def without_encoders(tree: Tree) -> Params:
    """The params as they stand before encoders are chosen."""
    put_encoders(copy := deepcopy(tree), [])
    return validate(copy)


def _is_encoder(channel: object) -> bool:
    return isinstance(channel, dict) and channel.get("source") == ENCODER


def _is_english(texts: Sequence[str]) -> bool:
    """`en` is also the language of a corpus for which nobody has set one."""
    import py3langid  # It takes a moment to load.

    starts = (text[:_CHARACTERS_OF_A_TEXT] for text in texts if text.strip())
    samples = list(map(" ".join, batched(starts, _TEXTS_IN_A_SAMPLE, strict=False)))
    found = [py3langid.classify(own)[0] for own in samples[:: 1 + len(samples) // _SAMPLES]]
    return found.count("en") >= _LEAST_ENGLISH * len(found)
