"""The kinds that are linear in n-grams."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seqcnn.model.kinds import NETWORK_KINDS
from seqcnn.model.linear.ngrams import Ngrams, Weighting
from seqcnn.model.linear.part import LinearPart, feature_matrix
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Examples
from seqcnn.pipeline.config.params import Linear, Params
from seqcnn.pipeline.fitting import solvers
from seqcnn.pipeline.fitting.learner import OneShotLearner

_MAX_WEIGHTS = 2**24
"""With many classes, fewer n-grams are kept, so that the weights stay within 64 MB."""


class _Method(NamedTuple):
    longest_ngram: int | None
    """None is `linear.longest_ngram`."""
    weighting: Weighting
    solver: Callable[[solvers.Problem], solvers.Solution]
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


class LinearLearner(OneShotLearner):
    usual_weight = 2.5  # A margin is about 1.
    is_teachable = True

    @staticmethod
    def is_wanted(params: Params) -> bool:
        kind = params.model.kind
        return kind in METHODS or (kind in NETWORK_KINDS and params.model.blend)

    def learn(self, examples: Examples) -> LinearPart:
        method = METHODS.get(self.params.model.kind, METHODS["linear"])
        return fit_linear(examples, self.dataset.task, self.params.linear, method)


def fit_linear(
    examples: Examples, task: Task, settings: Linear, method: _Method = METHODS["linear"]
) -> LinearPart:
    sample = examples.sample(settings.max_tokens)
    documents = sample.gather()
    most = min(settings.max_ngrams, _MAX_WEIGHTS // len(task.classes))
    longest = method.longest_ngram or settings.longest_ngram
    ngrams = Ngrams.learn(documents, longest, most, method.weighting)
    features, targets = feature_matrix(ngrams, documents), task.decide(sample.targets - 0.5)
    fitted = method.solver(solvers.Problem(features, targets, task, method.c * settings.c))
    return LinearPart(ngrams, *(np.ascontiguousarray(part, np.float32) for part in fitted))
