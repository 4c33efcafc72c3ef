"""Training the language model on train and unlabelled text, and measuring it on dev."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import torch

from seqcnn.model.arrays import Integers
from seqcnn.model.devices import use_threads
from seqcnn.model.documents import NO_LIMITS, UNKNOWN, Documents
from seqcnn.model.encoder import Encoder
from seqcnn.model.errors import InputError
from seqcnn.model.language_model import LanguageModel
from seqcnn.model.vocabulary import Vocabulary
from seqcnn.pipeline import paths
from seqcnn.pipeline.classic.linear import sample_rows
from seqcnn.pipeline.console import progress, say
from seqcnn.pipeline.labelled import Labelled
from seqcnn.pipeline.material import reading_for
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.shards import encode_shards
from seqcnn.pipeline.word_counts import WordCounts
from seqcnn.pipeline.word_vectors import WordVectors

_BATCH_WORDS, _LEAST_STEPS, _DEV_WORDS, _RATE = 1024, 50, 250_000, 0.004


@dataclass(frozen=True)
class Learnt:
    model: LanguageModel
    vectors: WordVectors
    perplexity: dict[str, float]
    """On dev: the model's, and that of the training text's word counts."""


def learn_in_workspace(params: Params) -> Learnt:
    use_threads(params.runtime.workers)
    counts, dev = WordCounts.open(paths.WORD_COUNTS), Labelled.open(paths.labels("dev"))
    train, unlabeled = (Documents.open(paths.word_ids(part)) for part in ("train", "unlabeled"))
    rows = Labelled.open(paths.labels("train")).rows
    held = train
    if dev.part != "train":  # Numbered as the corpus is, where a new word comes after all others.
        held = encode_shards(dev.part, Vocabulary(counts.words, params.vocabulary.lowercase))
        held = replace(held, ids=(held.ids - 1) % (len(counts.words) + 1))
    seen = [(train, rows), (unlabeled, np.arange(len(unlabeled)))]
    return learn(seen, (held, dev.rows), counts, params)


def learn(
    seen: list[tuple[Documents, Integers]],
    held: tuple[Documents, Integers],
    counts: WordCounts,
    params: Params,
) -> Learnt:
    """Each of `seen` and `held` is some rows of documents that are numbered as `counts` is."""
    settings = params.language_model
    words = counts.at_least(2)[: settings.max_words]
    if len(words) < 2:
        raise InputError("A language model needs two words that texts share. Add documents.")

    def sample(documents: Documents, rows: Integers, tokens: int) -> Documents:
        some = documents.take(rows[sample_rows(documents, rows, tokens)])
        return replace(some, ids=np.where(some.ids < len(words), some.ids + 1, UNKNOWN))

    all_words = settings.epochs * settings.max_epoch_words
    train = Documents.concatenate([sample(*part, all_words) for part in seen])
    dev = sample(*held, _DEV_WORDS)
    vocabulary = Vocabulary(words, params.vocabulary.lowercase)
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        model = LanguageModel(
            Encoder(reading_for(params, NO_LIMITS), vocabulary, None),
            context=settings.context,
            dim=settings.dim,
            hidden_units=settings.hidden_units,
        )
    perplexity = _fit(model, train, dev, params)
    frequencies = np.bincount(train.ids, minlength=len(vocabulary)) + 1
    unigram = math.exp(-np.log(frequencies / frequencies.sum())[dev.ids].mean())
    say(f"Perplexity on dev: {perplexity:.1f}, and {unigram:.1f} from word counts alone")
    vectors = WordVectors(words, model.embedding.weight.detach()[UNKNOWN + 1 : -1].numpy())
    return Learnt(model, vectors, {"model": perplexity, "unigram": unigram})


def _fit(model: LanguageModel, train: Documents, dev: Documents, params: Params) -> float:
    """Leaves the model with the weights of its best epoch, and returns their perplexity."""
    settings = params.language_model
    random = np.random.default_rng(settings.seed)
    epoch_words = min(len(train.ids), settings.max_epoch_words)
    steps = max(_LEAST_STEPS, epoch_words // _BATCH_WORDS)
    optimizer = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps * settings.epochs)
    best, weights = math.inf, {}
    for epoch in range(1, settings.epochs + 1):
        for _ in progress(range(steps), f"Epoch {epoch}"):
            optimizer.zero_grad()
            (-model(train, random.integers(len(train.ids), size=_BATCH_WORDS)).mean()).backward()
            optimizer.step()
            schedule.step()
        with torch.no_grad():
            batches = np.array_split(np.arange(len(dev.ids)), 1 + len(dev.ids) // _BATCH_WORDS)
            log_likelihoods = torch.cat([model(dev, tokens) for tokens in batches])
        perplexity = log_likelihoods.mean().neg().exp().item()
        say(f"Epoch {epoch}: dev perplexity {perplexity:.1f}")
        if perplexity < best:
            best, weights = perplexity, deepcopy(model.state_dict())
    model.load_state_dict(weights)
    return best
