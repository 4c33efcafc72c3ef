"""Training the language model on train and unlabelled text, and measuring it on dev."""

import math
from copy import deepcopy

import numpy as np
import torch

from seqcnn.model.compute.devices import use_threads
from seqcnn.model.errors import InputError
from seqcnn.model.language_model import LanguageModel
from seqcnn.model.log import log, progress
from seqcnn.model.text.documents import Documents
from seqcnn.model.text.tokenizer import Tokenizer
from seqcnn.model.text.vocabulary import Vocabulary
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.fitting.dataset import SplitReader, text_settings
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.workspace.paths import Paths

_BATCH_WORDS, _LEAST_STEPS, _DEV_WORDS, _RATE = 1024, 50, 250_000, 0.004


def learn_language_model(paths: Paths, params: Params) -> tuple[LanguageModel, dict[str, float]]:
    """With its perplexity on dev, and that of the training text's word counts."""
    use_threads(params.runtime.workers)
    settings = params.language_model
    words = WordCounts.open(paths.word_counts).at_least(2)[: settings.max_words]
    if len(words) < 2:
        raise InputError("A language model needs two words that texts share. Add documents.")
    vocabulary = Vocabulary(words, params.vocabulary.lowercase)
    reader, most = SplitReader(paths, vocabulary), settings.epochs * settings.max_epoch_words
    seen = reader.examples(read_labels(paths, "train")), reader.batches["unlabeled"]
    train = Documents.concatenate([batch.sample(most).gather() for batch in seen])
    dev = reader.examples(read_labels(paths, "dev")).sample(_DEV_WORDS).gather()
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        model = LanguageModel(
            Tokenizer(text_settings(params), vocabulary),
            context=settings.context,
            dim=settings.dim,
            hidden_units=settings.hidden_units,
        )
    perplexity = _fit(model, train, dev, params)
    frequencies = np.bincount(train.ids, minlength=len(vocabulary)) + 1
    unigram = math.exp(-np.log(frequencies / frequencies.sum())[dev.ids].mean())
    log.info(f"Perplexity on dev: {perplexity:.1f}, and {unigram:.1f} from word counts alone")
    return model, {"model": perplexity, "unigram": unigram}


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
        log.info(f"Epoch {epoch}: dev perplexity {perplexity:.1f}")
        if perplexity < best:
            best, weights = perplexity, deepcopy(model.state_dict())
    model.load_state_dict(weights)
    return best
