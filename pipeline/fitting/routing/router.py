"""A classifier's router, from its predictions for held-out documents."""

from collections.abc import Sequence

import numpy as np

from seqcnn.model.blend import WHOLE, Predictions
from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Flags, Integers, rows_of_values
from seqcnn.model.log import log
from seqcnn.model.routing import Answers, Router, Rule, unknown_share
from seqcnn.model.text.batch import Batch
from seqcnn.model.text.documents import UNKNOWN, Documents
from seqcnn.pipeline.config.params import Routing
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.routing.precision import least_confidence
from seqcnn.pipeline.fitting.routing.strangers import Signals, stand_ins, tightened

_DOCUMENTS_THAT_MAKE_A_WORD_KNOWN, _ENOUGH_HELD_OUT = 2, 5000


def fit_router(
    classifier: Classifier,
    dataset: Dataset,
    held: Sequence[Batch],
    found: Predictions,
    targets: Flags,
    settings: Routing,
) -> tuple[Router, Answers]:
    """`found` and `targets` are for the `held` documents, whose answers are returned too."""
    learnt, vocabulary = (dataset.train, dataset.dev), classifier.tokenizer.vocabulary
    counts = np.sum([_document_counts(own, len(vocabulary)) for own in learnt], 0)
    known = counts >= _DOCUMENTS_THAT_MAKE_A_WORD_KNOWN
    without_its_own = counts > _DOCUMENTS_THAT_MAKE_A_WORD_KNOWN
    unknown_words = np.concatenate([unknown_share(own, without_its_own) for own in held])

    rows = np.flatnonzero(~np.isnan(unknown_words))
    rows = np.random.default_rng(0).permutation(rows)[:_ENOUGH_HELD_OUT]
    right = (found.predicted == targets).all(1)
    least = least_confidence(found.confidence[rows], right[rows], settings.precision)
    rule = Rule(settings.precision, least)
    if least is not None and settings.max_cost:
        ours = Signals(found.confidence[rows], unknown_words[rows])
        rule = tightened(rule, ours, _strangers(classifier, dataset, known), settings.max_cost)

    hashes = np.concatenate([own.in_blocks(Documents.hashes) for own in learnt])
    router = Router.of(rule, known, hashes)
    answers = router.route(found, unknown_words)
    if least is None:
        log.warning(
            f"Warning: {len(right):,} held-out documents do not show a precision of "
            f"{settings.precision:.1%} at any confidence, so every text will need review. "
            "Add labels, or lower routing.precision."
        )
    return router, answers


def _document_counts(batch: Batch, words: int) -> Integers:
    """[word ids]: how many documents have each."""

    def counts(documents: Documents) -> Integers:
        pairs = np.unique(rows_of_values(documents.token_offsets) * np.int64(words) + documents.ids)
        return np.bincount(pairs % words, minlength=words)[None]

    total = batch.in_blocks(counts).sum(0)
    total[UNKNOWN] = 0
    return total


def _strangers(classifier: Classifier, dataset: Dataset, known: Flags) -> Signals:
    batches = [stand_ins(classifier.tokenizer.vocabulary, dataset.train)]
    if dataset.out_of_scope:
        batches.append(classifier.tokenizer.encode(dataset.out_of_scope))
    logits = np.concatenate([classifier.logits(batch)[WHOLE] for batch in batches])
    found = classifier.blends[WHOLE].predict(classifier.task, logits)
    return Signals(found.confidence, np.concatenate([unknown_share(b, known) for b in batches]))
