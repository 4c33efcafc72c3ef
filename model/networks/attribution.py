"""A network's score for one document, shared among its tokens by integrated gradients."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.compute.arrays import Floats, take_rows
from seqcnn.model.explain.explanation import spread
from seqcnn.model.networks import Network, SequentialCNN
from seqcnn.model.networks.layers.packed import PackedBatch
from seqcnn.model.text.documents import UNKNOWN, Documents, Limits

_STEPS, _ROWS_AT_ONCE = 32, 4096


def network_credit(
    network: Network, document: Documents, limits: Limits, contrast: Floats
) -> Floats:
    read, weights = document.take(np.arange(1), limits), torch.from_numpy(contrast).float()
    sentences = np.arange(len(read.sentence_offsets) - 1)
    credit = np.zeros(len(document.ids))
    credit[take_rows(document.sentence_offsets, sentences, limits.words)[0]] = (
        _window_credit(network.eval(), PackedBatch.of(read), weights)
        if isinstance(network, SequentialCNN)
        else _vector_credit(network.eval(), read, weights)
    )
    return credit


def _window_credit(network: SequentialCNN, batch: PackedBatch, contrast: Tensor) -> Floats:
    """The credit of each pooled feature goes to the window that it came from."""
    vectors = network.look_up(batch.words)
    with torch.no_grad():
        pooled = network.convolution(vectors, batch, torch.float32)
    starts, widths = network.convolution.winning_windows(vectors, batch)

    def logits(copies: Tensor) -> Tensor:
        offsets = np.arange(len(copies) + 1) * len(pooled)
        summaries = network.read_sentences(copies.flatten(0, 1), offsets, torch.float32)
        return network.classify(summaries)

    amounts = _integrate(logits, pooled, contrast)
    return spread(amounts.ravel(), starts.ravel(), widths.ravel(), len(batch.slots))


def _vector_credit(network: Network, document: Documents, contrast: Tensor) -> Floats:
    """Each token's vector is moved on its own, from that of the unknown word."""
    batch = PackedBatch.of(document)
    unknown = network.look_up(np.array([UNKNOWN]))

    def logits(copies: Tensor) -> Tensor:
        texts = document.take(np.zeros(len(copies), int))
        slots = np.arange(len(texts.ids))
        apart = PackedBatch(texts.ids, slots, texts.sentence_offsets, texts.document_offsets)
        return network(unknown + copies.flatten(0, 1), apart)

    return _integrate(logits, network.look_up(batch.words)[batch.slots] - unknown, contrast).sum(1)


def _integrate(logits: Callable[[Tensor], Tensor], inputs: Tensor, contrast: Tensor) -> Floats:
    """The credit of each of [rows, features] `inputs`. `logits` takes scaled copies of them."""
    gradient, all_scales = torch.zeros_like(inputs), (torch.arange(_STEPS) + 0.5) / _STEPS
    for scales in all_scales.split(1 + _ROWS_AT_ONCE // len(inputs)):
        with torch.enable_grad():
            copies = (scales[:, None, None] * inputs).requires_grad_()
            score = (logits(copies) @ contrast).sum()
        gradient += torch.autograd.grad(score, copies)[0].sum(0) / _STEPS
    return (gradient * inputs).numpy()
