"""Sharing out one document's score among its tokens. `contrast` weighs the classes' scores."""

import numpy as np
import torch

from seqcnn.model.arrays import Floats, take_rows
from seqcnn.model.documents import Batch, Documents, Limits
from seqcnn.model.linear import LinearModel
from seqcnn.model.network import SequentialCNN

_STEPS, _SENTENCES_AT_ONCE = 32, 4096


def linear_credit(linear: LinearModel, document: Documents, contrast: Floats) -> Floats:
    """Exact: each n-gram's term, shared evenly among its occurrences and their words."""
    features, found = linear.ngrams.features(document), linear.ngrams.at_tokens(document)
    terms = features.values * (linear.weights[features.ids] @ contrast)
    starts, last = np.nonzero(found >= 0)
    _, which, occurrences = np.unique(found[starts, last], return_inverse=True, return_counts=True)
    shares = (terms[features.ids.argsort()] / occurrences)[which]
    return _spread(shares, starts, last + 1, len(document.ids))


def network_credit(
    network: SequentialCNN, document: Documents, limits: Limits, contrast: Floats
) -> Floats:
    """Integrated gradients of the pooled features, each given to the window that it came from."""
    batch = Batch.of(document.take(np.arange(1), limits))
    vectors = network.eval().look_up(batch)
    with torch.no_grad():
        pooled = network.convolution(vectors, batch, torch.float32)
    starts, widths = network.convolution.winning_windows(vectors, batch)

    gradient = torch.zeros_like(pooled)
    for scales in ((torch.arange(_STEPS) + 0.5) / _STEPS).split(
        1 + _SENTENCES_AT_ONCE // len(pooled)
    ):
        with torch.enable_grad():
            scaled = (scales[:, None, None] * pooled).requires_grad_()
            logits = network.classify(
                scaled.flatten(0, 1), np.arange(len(scales) + 1) * len(pooled)
            )
            score = (logits @ torch.from_numpy(contrast).float()).sum()
        gradient += torch.autograd.grad(score, scaled)[0].sum(0) / _STEPS

    read = _spread(
        (gradient * pooled).numpy().ravel(), starts.ravel(), widths.ravel(), len(batch.slots)
    )
    credit = np.zeros(len(document.ids))
    credit[take_rows(document.sentence_offsets, np.arange(len(pooled)), limits.words)[0]] = read
    return credit


def _spread(amounts: Floats, starts: np.ndarray, widths: np.ndarray, tokens: int) -> Floats:
    """[tokens]: each amount, shared evenly over its run of tokens."""
    each = amounts / widths
    changes = np.bincount(starts, each, tokens + 1) - np.bincount(starts + widths, each, tokens + 1)
    return changes.cumsum()[:-1]
