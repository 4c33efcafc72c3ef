"""The stages from segment to train, on texts in memory and without a workspace."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from seqcnn.model.arrays import Flags
from seqcnn.model.checkpoints import Checkpoints
from seqcnn.model.classifier import Classifier
from seqcnn.model.segmenter import Segmenter
from seqcnn.model.trainer import Examples
from seqcnn.pipeline import language_modelling
from seqcnn.pipeline.console import say
from seqcnn.pipeline.fitting import Recipe
from seqcnn.pipeline.glove import learn_vectors
from seqcnn.pipeline.holdout import Strata
from seqcnn.pipeline.lexicon import Lexicon
from seqcnn.pipeline.material import Material, reading_for
from seqcnn.pipeline.padding import choose_limits
from seqcnn.pipeline.params import CORPUS_GLOVE, LANGUAGE_MODEL, Params
from seqcnn.pipeline.private_shapes import shapes_for
from seqcnn.pipeline.records import digests, mend
from seqcnn.pipeline.scripts import check_language
from seqcnn.pipeline.word_counts import count_words


def fit_in_memory(
    batches: list[list[str]], targets: Flags, classes: list[str], params: Params
) -> Classifier:
    """`targets` is [texts, classes], for the texts of all the batches."""
    language, lowercase = params.corpus.language, params.vocabulary.lowercase
    texts = [mend(text) for batch in batches for text in batch]
    check_language(pa.array(texts[:1000]), language)
    strata = Strata.of(digests(texts), np.full(len(texts), -1), csr_array(targets))
    held = strata.hold_out("dev", np.ones(len(texts), bool), params.split)

    shards = map(Segmenter(language, params.segment.pipeline, shapes_for(params.segment)), batches)
    counts, parts = count_words({"train": shards, "unlabeled": []}, lowercase)
    with TemporaryDirectory() as folder:  # For the pairs. No cluster would see it.
        local, pairs = replace(params.runtime, scheduler=None), Checkpoints(Path(folder), say)
        glove, _ = learn_vectors([parts["train"]], counts, params.glove, local, pairs)
    own = {CORPUS_GLOVE: glove}
    if params.language_model.enabled:
        seen, unseen = ((parts["train"], np.flatnonzero(rows)) for rows in (~held, held))
        own[LANGUAGE_MODEL] = language_modelling.learn([seen], unseen, counts, params).vectors
    lexicon = Lexicon.build(counts, own, params.channels, lowercase)
    documents = replace(parts["train"], renumbering=lexicon.renumbering)
    limits = choose_limits(documents, params.padding)
    reading = reading_for(params, limits)

    train = Examples(documents, np.flatnonzero(~held), targets[~held], limits)
    dev = Examples(documents, np.flatnonzero(held), targets[held], reading.limits)
    material = Material(lexicon, reading, classes, train, dev, parts["unlabeled"], strata.links)
    return Recipe(params, material).fit().classifier
