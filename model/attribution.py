"""Sharing out one document's score among its tokens. `contrast` weighs the classes' scores."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from seqcnn.model.arrays import Floats, take_rows
from seqcnn.model.documents import UNKNOWN, Batch, Documents, Limits
from seqcnn.model.linear import LinearModel
from seqcnn.model.networks import Network, SequentialCNN

_STEPS, _ROWS_AT_ONCE = 32, 4096


def linear_credit(linear: LinearModel, document: Documents, contrast: Floats) -> Floats:
    """Exact: each n-gram's term, shared evenly among its occurrences and their words."""
    features, found = linear.ngrams.features(document), linear.ngrams.at_tokens(document)
    terms = features.values * (linear.weights[features.ids] @ contrast)
    starts, last = np.nonzero(found >= 0)
    _, which, occurrences = np.unique(found[starts, last], return_inverse=True, return_counts=True)
    shares = (terms[features.ids.argsort()] / occurrences)[which]
    return _spread(shares, starts, last + 1, len(document.ids))


def network_credit(
    network: Network, document: Documents, limits: Limits, contrast: Floats
) -> Floats:
    """By integrated gradients."""
    read, weights = document.take(np.arange(1), limits), torch.from_numpy(contrast).float()
    sentences = np.arange(len(read.sentence_offsets) - 1)
    credit = np.zeros(len(document.ids))
    credit[take_rows(document.sentence_offsets, sentences, limits.words)[0]] = (
        _window_credit(network.eval(), Batch.of(read), weights)
        if isinstance(network, SequentialCNN)
        else _vector_credit(network.eval(), read, weights)
    )
    return credit


def _window_credit(network: SequentialCNN, batch: Batch, contrast: Tensor) -> Floats:
    """The credit of each pooled feature goes to the window that it came from."""
    vectors = network.look_up(batch.words)
    with torch.no_grad():
        pooled = network.convolution(vectors, batch, torch.float32)
    starts, widths = network.convolution.winning_windows(vectors, batch)

    def logits(copies: Tensor) -> Tensor:
        offsets = np.arange(len(copies) + 1) * len(pooled)
        return network.classify(
            network.read_sentences(copies.flatten(0, 1), offsets, torch.float32)
        )

    amounts = _integrate(logits, pooled, contrast)
    return _spread(amounts.ravel(), starts.ravel(), widths.ravel(), len(batch.slots))


def _vector_credit(network: Network, document: Documents, contrast: Tensor) -> Floats:
    """Each token's vector is moved on its own, from that of the unknown word."""
    batch = Batch.of(document)
    unknown = network.look_up(np.array([UNKNOWN]))

    def logits(copies: Tensor) -> Tensor:
        texts = document.take(np.zeros(len(copies), int))
        slots = np.arange(len(texts.ids))
        apart = Batch(texts.ids, slots, texts.sentence_offsets, texts.document_offsets)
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


def _spread(amounts: Floats, starts: np.ndarray, widths: np.ndarray, tokens: int) -> Floats:
    """[tokens]: each amount, shared evenly over its run of tokens."""
    each = amounts / widths
    changes = np.bincount(starts, each, tokens + 1) - np.bincount(starts + widths, each, tokens + 1)
    return changes.cumsum()[:-1]
