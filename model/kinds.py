"""The names that `model.kind` takes."""

from typing import Literal, get_args

NetworkKind = Literal[
    "sequential_cnn",
    "mean_vectors",
    "max_vectors",
    "concatenated_vectors",
    "word_gru",
    "word_lstm",
    "kim_cnn",
    "transformer",
]
NgramKind = Literal[
    "linear",
    "bow_logistic",
    "bow_svm",
    "mnb_uni",
    "mnb_bi",
    "svm_uni",
    "svm_bi",
    "nbsvm_uni",
    "nbsvm_bi",
]
FeatureKind = Literal[
    "bow_forest", "lda", "paragraph_vectors", "features_logistic", "features_hidden"
]
Kind = Literal[NetworkKind, NgramKind, FeatureKind]

KINDS: tuple[Kind, ...] = get_args(Kind)
FEATURE_KINDS: tuple[FeatureKind, ...] = get_args(FeatureKind)
NETWORK_KINDS: tuple[NetworkKind, ...] = get_args(NetworkKind)
