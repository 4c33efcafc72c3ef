"""A sentence encoder's network, run by sentence-transformers with the encoder's own pooling."""

import gc
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer
from torch import Tensor, nn
from torch.nn import functional

from seqcnn.model.compute.arrays import Floats, Integers, pad_rows, take_rows
from seqcnn.model.compute.devices import mixed, upload
from seqcnn.model.errors import require
from seqcnn.model.export.graph import OPSET
from seqcnn.model.networks.layers.packed import gather, pool
from seqcnn.model.text.documents import Documents

_TOKENS_AT_ONCE, _MOST_PADDING = 2048, 0.2
_LARGE_TABLE = 100_000
_LONGEST_WINDOW = 512
"""Attention's cost grows with the square of it."""

transformers.logging.disable_progress_bar()
transformers.logging.set_verbosity_error()
logging.getLogger("sentence_transformers").setLevel(logging.ERROR)


class EncoderNetwork(nn.Module):
    """`opening` tokens stand before each text, which some encoders leave out of their pooling.

    Its weights are stored in half precision. Only a large table of tokens stays so in use.
    """

    def __init__(self, folder: Path, opening: int = 0) -> None:
        super().__init__()
        gc.collect()  # An earlier network is held by cycles.
        with torch.random.fork_rng([]):  # Loading leaves the caller's random numbers as they were.
            self.model = SentenceTransformer(
                str(folder),
                device="cpu",
                local_files_only=True,
                trust_remote_code=False,
                model_kwargs={"dtype": torch.float16, "use_safetensors": True},
            )
        for layer in self.modules():
            if isinstance(layer, nn.Embedding) and layer.num_embeddings > _LARGE_TABLE:
                layer.register_forward_hook(lambda _, __, vectors: vectors.float())
            else:
                for own in (*layer.parameters(recurse=False), *layer.buffers(recurse=False)):
                    own.data = own.data.float() if own.is_floating_point() else own.data
        self._opening = opening
        self.eval()

    @property
    def features(self) -> int:
        return self.embed(Documents(np.zeros(1, int), np.arange(2), np.arange(2))).shape[1]

    @property
    def window(self) -> int:
        """The most tokens that it takes at once."""
        return min(self.model.max_seq_length or _LONGEST_WINDOW, _LONGEST_WINDOW)

    def layer_weights(self) -> list[nn.Parameter]:
        """From the bottom to the top."""
        layers = (own for own in self.modules() if not isinstance(own, nn.Embedding))
        return [weights for layer in layers for weights in layer.parameters(recurse=False)]

    def forward(self, ids: Tensor) -> Tensor:
        """[windows, tokens], padded with -1 -> [windows, features], of length 1"""
        features = {
            "input_ids": ids.where(ids >= 0, self.model.tokenizer.pad_token_id or 0),
            "attention_mask": (ids >= 0).long(),
            "prompt_length": self._opening if self._opening > 1 else 0,
        }
        return functional.normalize(self.model(features)["sentence_embedding"].float())

    def read(self, texts: Documents, precision: torch.dtype) -> Tensor:
        """[texts, features]: the mean of each one's windows."""
        offsets, device, vectors = texts.sentence_offsets, self.model.device, []
        order = np.argsort(-np.diff(offsets), kind="stable")
        for windows in _of_like_length(order, np.diff(offsets)):
            tokens, bounds = take_rows(offsets, windows, None)
            with mixed(precision, device):
                vectors.append(self(upload(pad_rows(texts.ids[tokens], bounds, -1), device)))
        return pool(gather(torch.cat(vectors), order.argsort()), texts.document_offsets, "mean")

    @torch.no_grad()
    def embed(self, texts: Documents, precision: torch.dtype = torch.float32) -> Floats:
        return self.read(texts, precision).cpu().numpy()

    def to_onnx(self) -> Any:
        require("onnxscript", "Exporting an encoder")
        example, shape = torch.ones((2, 5), dtype=torch.int64), [torch.export.Dim.DYNAMIC] * 2
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                self, (example,), dynamic_shapes=[shape], opset_version=OPSET, verbose=False
            )
        assert program is not None
        return program.model_proto

    def save(self, folder: Path) -> None:
        """In half precision, which halves the size. That ends its use, as a copy could be large."""
        self.model.half().save(str(folder), create_model_card=False)


def _of_like_length(order: Integers, lengths: Integers) -> Iterator[Integers]:
    """Batches of `order`, in which the longest window comes first."""
    while len(order):
        longest = lengths[order[0]]
        batch = order[: 1 + _TOKENS_AT_ONCE // longest]
        batch = batch[lengths[batch] >= (1 - _MOST_PADDING) * longest - 4]
        yield batch
        order = order[len(batch) :]
