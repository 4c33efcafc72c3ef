import numpy as np
import pytest
import torch
from corpora import documents_of

from seqcnn import InputError
from seqcnn.model.documents import NO_LIMITS
from seqcnn.model.networks.channels import Channel
from seqcnn.model.networks.sequential import SequentialCNN
from seqcnn.model.objectives import OneClass
from seqcnn.model.settings import ChannelSettings, NetworkSettings, TrainSettings
from seqcnn.model.trainer import Examples, Trainer

WORDS = 12


def examples(flipped=False):
    """Word 1 or 2 gives the class. Word 10 has no vector, and word 11 never occurs."""
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=64)
    nested = [
        [[*rng.integers(3, 11, 4), 1 + label], list(rng.integers(3, 11, 3))] for label in labels
    ]
    return Examples(
        documents_of(nested), np.arange(64), np.eye(2, dtype=bool)[labels ^ flipped], NO_LIMITS
    )


def trainer(channel=None, network=None, **settings):
    torch.manual_seed(0)
    rows = np.where(np.arange(WORDS) == 10, 0, np.arange(WORDS))
    sizes = NetworkSettings(feature_maps=8, gru_size=4, **network or {})
    settings = {"epochs": 2, "min_epoch_steps": 30, "learning_rate": 0.01} | settings
    cnn = SequentialCNN(sizes, [Channel(torch.randn(WORDS, 8), rows)], 2)
    return Trainer(cnn, OneClass(), [ChannelSettings(**channel or {})], TrainSettings(**settings))


@pytest.mark.parametrize("optimizer", ["adamw", "rmsprop"])
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_it_learns(optimizer, precision):
    history = trainer(optimizer=optimizer, precision=precision).fit(examples(), examples())
    assert history.epochs[-1].dev_error == 0


@pytest.mark.parametrize(("trainable", "moved"), [(True, list(range(10))), (False, [0])])
def test_only_the_vectors_of_seen_words_move_and_they_keep_their_norm(trainable, moved):
    training = trainer({"trainable": trainable, "norm": 2.0}, word_dropout=0)
    table = training.network.channels[0].table
    before = table.clone()
    training.fit(examples(), examples())
    assert (table != before).any(1).nonzero().flatten().tolist() == moved
    torch.testing.assert_close(table.norm(dim=1), torch.full((WORDS,), 2.0))


def test_it_stops_early_and_keeps_the_best_epoch():
    training, dev = (
        trainer(epochs=9, patience=2, monitor="loss", min_epoch_steps=10),
        examples(True),
    )
    history = training.fit(examples(), dev)
    assert (len(history.epochs), history.best) == (3, 1)
    logits = training.network.score(dev.documents, dev.rows, NO_LIMITS)
    loss = OneClass().loss(logits, torch.tensor(dev.targets).float()).item()
    assert loss == pytest.approx(history.epochs[0].dev_loss, rel=0.02)


def test_the_filter_penalty_shrinks_the_filters():
    norms = []
    for penalty in (0.0, 0.1):
        training = trainer(network={"filter_penalty": penalty})
        training.fit(examples(), examples())
        norms.append(training.network.convolution.filters.norm())
    assert norms[1] < norms[0] / 2


def test_divergence_names_the_setting():
    with pytest.raises(InputError, match=r"train\.learning_rate"):
        trainer(learning_rate=1e30).fit(examples(), examples())


@pytest.mark.parametrize(
    ("schedule", "errors", "best"),
    [
        ("linear", [0.2, 0.23, 0.24], 3),
        ("linear", [0.2, 0.23, 0.3], 2),
        ("constant", [0.2, 0.23, 0.24], 1),
    ],
)
def test_under_falling_rates_a_later_epoch_wins_within_the_noise_of_dev(schedule, errors, best):
    training, scores = trainer(epochs=3, min_epoch_steps=1, schedule=schedule), iter(errors)
    training._evaluate = lambda _: (0.5, next(scores))
    assert training.fit(examples(), examples()).best == best
