"""Documents as [documents, features] matrices."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from seqcnn.model.compute.arrays import Floats, Integers, rows_of_values
from seqcnn.model.text.documents import Documents


@dataclass(frozen=True)
class Bag:
    """How often each of `words` stands in a document."""

    words: Integers
    """In rising order."""

    def __call__(self, documents: Documents) -> csr_array:
        known = np.isin(documents.ids, self.words)
        rows = rows_of_values(documents.token_offsets)[known].astype(np.int32)
        columns = np.searchsorted(self.words, documents.ids[known]).astype(np.int32)
        entries = np.ones(len(rows), np.float32), (rows, columns)
        return csr_array(entries, shape=(len(documents), len(self.words)))


@dataclass(frozen=True)
class Topics:
    """The share of each of LDA's topics in a document."""

    words: Integers
    components: Floats
    word_weights: Floats
    """Both [topics, words]: scikit-learn's `components_` and `exp_dirichlet_component_`."""

    def __call__(self, documents: Documents) -> Floats:
        return self._allocation.transform(Bag(self.words)(documents))

    @cached_property
    def _allocation(self) -> Any:
        from sklearn.decomposition import LatentDirichletAllocation  # Slow to import.

        lda = LatentDirichletAllocation(
            len(self.components), max_doc_update_iter=100, mean_change_tol=1e-3
        )
        lda.components_, lda.exp_dirichlet_component_ = self.components, self.word_weights
        lda.doc_topic_prior_ = 1 / len(self.components)
        return lda


@dataclass(frozen=True)
class HandMade:
    """Words from each lexicon, any negation, pronouns, any `!`, and the log of the length."""

    words: Integers
    lists: Floats
    """[words, lexicons + 3]: 1 where a word is in a lexicon, a negation, a pronoun or `!`."""

    def __call__(self, documents: Documents) -> Floats:
        *lexicons, negations, pronouns, exclamations = (Bag(self.words)(documents) @ self.lists).T
        length = np.log(np.diff(documents.token_offsets).clip(1))
        return np.column_stack([*lexicons, negations > 0, pronouns, exclamations > 0, length])
