"""An encoder's files, from Hugging Face's hub or from a folder."""

import re
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import HFValidationError

from seqcnn.model.errors import InputError, is_full_disk
from seqcnn.model.pretrained.encoder import SUFFIXES

_COPIES = "onnx/", "openvino/", "."
"""Where a repository has its model again, for other programs."""
_CARD = "README.md"
_LONGEST_TIMEOUT = 86_400
"""The hub's client overflows on the huge numbers of seconds by which people mean never."""


@dataclass(frozen=True)
class Snapshot:
    name: str
    """A hub name with the hash of its revision, or a folder's own name."""
    folder: Path

    @property
    def files(self) -> list[str]:
        paths = filter(Path.is_file, self.folder.rglob("*"))
        names = (path.relative_to(self.folder).as_posix() for path in paths)
        return [name for name in names if name.endswith(SUFFIXES) and not name.startswith(_COPIES)]

    @property
    def licence(self) -> str | None:
        """As its model card gives it."""
        card = self.folder / _CARD
        text = card.read_text("utf-8", errors="replace") if card.is_file() else ""
        found = re.search(r"""^license:\s+(?:- )?['"]?([\w.+-]+)""", text, re.MULTILINE)
        return found[1] if found else None

    @property
    def bytes(self) -> int:
        return sum((self.folder / name).stat().st_size for name in self.files)


def fetch(source: str) -> Snapshot:
    """A revision that is in the hub's cache needs no network."""
    if Path(source).is_dir():
        snapshot = Snapshot(Path(source).resolve().name, Path(source))
    else:
        snapshot = _download(source)
    if not any(name.endswith(".safetensors") for name in snapshot.files):
        raise InputError(
            f"The encoder {source} has no weights in safetensors files, and other kinds can run "
            "code. Choose another encoder, or save this one again with sentence-transformers."
        )
    return snapshot


def _download(source: str) -> Snapshot:
    name, _, revision = source.partition("@")
    timeout = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_TIMEOUT)
    settings = patch.multiple(constants, HF_HUB_DISABLE_TELEMETRY=True, HF_HUB_ETAG_TIMEOUT=timeout)
    try:
        with settings:
            folder = snapshot_download(
                name,
                revision=revision or None,
                allow_patterns=[_CARD, *(f"*{suffix}" for suffix in SUFFIXES)],
                ignore_patterns=[f"{start}*" for start in _COPIES],
            )
    except HFValidationError as error:
        raise InputError(
            f"The encoder {source} is neither a folder nor a hub name, such as "
            "sentence-transformers/all-MiniLM-L6-v2. Correct it."
        ) from error
    except Exception as error:  # Each transport that the hub may use has errors of its own.
        if is_full_disk(error):
            raise
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f"The encoder {source} could not be fetched from the hub ({cause}). "
            "Check its name and the network, or give a folder that holds it."
        ) from error
    return Snapshot(f"{name}@{Path(folder).name}", Path(folder))
