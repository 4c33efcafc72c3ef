"""From an encoder's own files to what a classifier stores of it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from seqcnn.model.errors import InputError, is_full_disk
from seqcnn.model.pretrained.encoder import Encoder
from seqcnn.model.pretrained.network import EncoderNetwork
from seqcnn.model.pretrained.subwords import SubwordSettings
from seqcnn.model.text.masking import Shape
from seqcnn.pipeline.encoders.hub import Snapshot


def pack(snapshot: Snapshot, max_tokens: int, shapes: tuple[Shape, ...]) -> Encoder:
    with TemporaryDirectory() as folder:
        for name in snapshot.files:  # So that the libraries see no other file.
            (link := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to((snapshot.folder / name).resolve())
        try:
            network = EncoderNetwork(Path(folder))
            prompt, window = _prompt(snapshot, network), network.window
            settings = SubwordSettings(
                prompt=prompt, window=window, max_tokens=max_tokens, shapes=shapes
            )
            encoder = Encoder.of(snapshot.name, settings, network)
            encoder.embed(["A text."])
        except Exception as error:  # The files may describe any architecture, or be damaged.
            if is_full_disk(error):
                raise
            cause = str(error).strip().partition("\n")[0].replace(folder, snapshot.name)
            raise InputError(
                f"{snapshot.name} does not load as a sentence encoder ({cause}). It must be a "
                "transformer that needs no code of its own. Correct pretrained.models."
            ) from error
    return encoder


def _prompt(snapshot: Snapshot, network: EncoderNetwork) -> str:
    """The E5 family was trained with a prompt that only its model card gives."""
    prompts = {name.lower(): own for name, own in network.model.prompts.items() if own}
    default = prompts.get((network.model.default_prompt_name or "").lower())
    is_e5 = re.search(r"(?<![a-z0-9])e5-(small|base|large)", snapshot.name.lower())
    return prompts.get("classification") or default or ("query: " if is_e5 else "")
