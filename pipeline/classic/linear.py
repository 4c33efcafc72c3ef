"""The kinds that are linear in n-grams."""

from typing import NamedTuple

import numpy as np

from seqcnn.model.arrays import Flags, Integers
from seqcnn.model.documents import Documents
from seqcnn.model.linear import LinearModel, feature_matrix
from seqcnn.model.ngrams import Ngrams, Weighting
from seqcnn.pipeline.classic import solvers
from seqcnn.pipeline.params import Linear

_MAX_WEIGHTS = 2**24
"""With many classes, fewer n-grams are kept, so that the weights stay within 64 MB."""


class _Method(NamedTuple):
    longest_ngram: int | None
    """None is `linear.longest_ngram`."""
    weighting: Weighting
    solver: solvers.Solver
    c: float = 1.0
    """A factor on `linear.c`."""


METHODS = {
    "linear": _Method(None, "tfidf", solvers.half_nbsvm),
    "bow_logistic": _Method(1, "cosine", solvers.logistic, 10),
    "bow_svm": _Method(1, "cosine", solvers.svm),
    "mnb_uni": _Method(1, "binary", solvers.naive_bayes),
    "mnb_bi": _Method(2, "binary", solvers.naive_bayes),
    "svm_uni": _Method(1, "binary", solvers.svm, 0.01),
    "svm_bi": _Method(2, "binary", solvers.svm, 0.01),
    "nbsvm_uni": _Method(1, "binary", solvers.nbsvm, 0.01),
    "nbsvm_bi": _Method(2, "binary", solvers.nbsvm, 0.01),
}


def fit_linear(
    documents: Documents, rows: Integers, targets: Flags, settings: Linear, kind: str = "linear"
) -> LinearModel:
    """`targets` is [rows, classes]."""
    method, sample = METHODS[kind], sample_rows(documents, rows, settings.max_tokens)
    documents, targets = documents.take(rows[sample]), targets[sample]
    most = min(settings.max_ngrams, _MAX_WEIGHTS // targets.shape[1])
    longest = method.longest_ngram or settings.longest_ngram
    ngrams = Ngrams.learn(documents, longest, most, method.weighting)
    fitted = method.solver(feature_matrix(ngrams, documents), targets, method.c * settings.c)
    return LinearModel(ngrams, *(np.ascontiguousarray(part, np.float32) for part in fitted))


def sample_rows(documents: Documents, rows: Integers, tokens: int) -> Integers:
    """Indices into `rows`, of random documents that have about this many tokens together."""
    order = np.random.default_rng(0).permutation(len(rows))
    so_far = np.diff(documents.token_offsets)[rows[order]].cumsum()
    return np.sort(order[: 1 + np.searchsorted(so_far, tokens)])
