"""Groups of like texts: to find a new topic, and to ask for varied labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Floats, Integers

MOST_GROUPED = 3000
"""Grouping compares every pair."""
_CHARACTERS, _FEATURES = 2000, 100
_WIDEST_GROUP, _FEWEST_MEMBERS, _GROUPS, _WORDS, _EXAMPLES = 0.7, 3, 10, 5, 3


def vectors_of(classifier: Classifier, texts: Sequence[str]) -> Floats:
    """[texts, features], of length 1. Without an encoder, a classifier is blind to new words."""
    if "pretrained" in classifier.parts:
        return classifier.embed(texts)
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    counts = grams.fit_transform(text[:_CHARACTERS] for text in texts)
    vectors, spreads, _ = randomized_svd(counts, min(_FEATURES, *counts.shape), random_state=0)
    return normalize(vectors * spreads)


def varied(vectors: Floats, count: int) -> Integers:
    """Rows from as many clusters: of each, the one nearest to its centre."""
    _, distinct = np.unique(vectors, axis=0, return_index=True)
    if len(distinct) <= count:
        return np.sort(np.r_[distinct, np.setdiff1d(range(len(vectors)), distinct)][:count])
    clusters = KMeans(count, random_state=0).fit(vectors)
    distances = np.linalg.norm(vectors - clusters.cluster_centers_[clusters.labels_], axis=1)
    nearest_first = np.argsort(distances, kind="stable")
    return np.sort(nearest_first[np.unique(clusters.labels_[nearest_first], return_index=True)[1]])


def topics(
    classifier: Classifier, texts: Sequence[str], others: Sequence[str]
) -> list[dict[str, Any]]:
    """The largest close groups of `texts`, each with the words that tell it from all the rest."""
    if len(texts) < _FEWEST_MEMBERS:
        return []
    vectors = vectors_of(classifier, texts)
    options = {"distance_threshold": _WIDEST_GROUP, "metric": "precomputed", "linkage": "average"}
    labels = AgglomerativeClustering(None, **options).fit_predict((1 - vectors @ vectors.T).clip(0))
    counter = CountVectorizer(binary=True, token_pattern=r"\w+|^")
    has_word = counter.fit_transform(text[:_CHARACTERS] for text in (*texts, *others))
    words, everywhere, groups = counter.get_feature_names_out(), _sums(has_word), []
    for label in np.argsort(-np.bincount(labels), kind="stable")[:_GROUPS]:
        if len(members := np.flatnonzero(labels == label)) < _FEWEST_MEMBERS:
            break
        inside = _sums(has_word[members])
        telling = np.argsort(-(inside**2) / everywhere * (words != ""), kind="stable")[:_WORDS]
        central = members[np.argsort(-vectors[members] @ vectors[members].mean(0), kind="stable")]
        group = {"documents": len(members), "words": words[telling[inside[telling] > 1]].tolist()}
        groups.append(
            group | {"examples": list(dict.fromkeys(texts[n] for n in central))[:_EXAMPLES]}
        )
    return groups


def _sums(rows: Any) -> Integers:
    return np.asarray(rows.sum(0)).ravel()
