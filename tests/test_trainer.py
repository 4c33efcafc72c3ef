from functools import partial

import numpy as np
import pytest
import torch
from corpora import ONE_OF_TWO, examples_of

from seqcnn import InputError
from seqcnn.model.kinds import NETWORK_KINDS
from seqcnn.model.networks import build_network
from seqcnn.model.networks.layers.channels import Channel, ChannelOptimizer
from seqcnn.model.networks.layers.dropout import Dropout
from seqcnn.model.networks.layers.packed import PackedBatch
from seqcnn.model.networks.sequential import SequentialCNN
from seqcnn.model.settings import ChannelSettings, NetworkSettings, TrainSettings
from seqcnn.model.text.documents import NO_LIMITS
from seqcnn.model.training.loss import mean_loss
from seqcnn.model.training.optimizer import WeightOptimizer
from seqcnn.model.training.trainer import Trainer
from seqcnn.model.training.updates import Updater

WORDS = 12


def examples(flipped=False):
    """Word 1 or 2 gives the class. Word 10 has no vector, and word 11 never occurs."""
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=64)
    nested = [
        [[*rng.integers(3, 11, 4), 1 + label], list(rng.integers(3, 11, 3))] for label in labels
    ]
    return examples_of(nested, np.eye(2, dtype=bool)[labels ^ flipped])


def trainer(channel=None, network=None, **settings):
    torch.manual_seed(0)
    rows = np.where(np.arange(WORDS) == 10, 0, np.arange(WORDS))
    sizes = NetworkSettings(feature_maps=8, gru_size=4, **network or {})
    settings = {"epochs": 4, "min_epoch_steps": 30, "learning_rate": 0.01} | settings
    cnn = SequentialCNN(sizes, [Channel(torch.randn(WORDS, 8), rows)], 2)
    return Trainer(cnn, ONE_OF_TWO, [ChannelSettings(**channel or {})], TrainSettings(**settings))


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


@pytest.mark.parametrize("norm", [2.0, None])
def test_both_paths_update_the_vectors_alike(norm, monkeypatch):
    tables = []
    for path in (ChannelOptimizer._update_with_kernels, ChannelOptimizer._update_with_torch):
        monkeypatch.setattr(ChannelOptimizer, "_update_with_kernels", path)
        torch.manual_seed(0)
        channel = Channel(torch.randn(5, 7), np.array([0, 3, 0, 1, 2, 4]))
        optimizer = ChannelOptimizer(channel, ChannelSettings(norm=norm))
        for words in ([0, 1, 2], [1, 3, 4], []):
            optimizer.step(np.array(words, int), torch.randn(len(words), 12), slice(2, 9), 0.1)
        tables.append(channel.table)
    torch.testing.assert_close(*tables)


@pytest.mark.parametrize(
    ("name", "reference"),
    [("adamw", torch.optim.AdamW), ("rmsprop", partial(torch.optim.RMSprop, alpha=0.9))],
)
def test_the_optimizers_are_torchs_own(name, reference):
    ours, theirs = (torch.ones(9, requires_grad=True) for _ in range(2))
    optimizer = WeightOptimizer([ours], TrainSettings(optimizer=name, weight_decay=0.1))
    stock = reference([theirs], lr=0.01, weight_decay=0.1)
    for gradient in torch.randn(5, 9):
        theirs.grad = gradient.clone()
        optimizer.step([gradient], 0.01)
        stock.step()
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5])
def test_dropout_drops_its_share_at_random_and_keeps_the_mean(share):
    torch.manual_seed(0)
    first, second = (Dropout(share)(torch.ones(301, 333)) for _ in range(2))
    assert (first == 0).float().mean() == pytest.approx(share, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.02)
    others = torch.stack([first, second, first.roll(1, 0), first.roll(1, 1), first.roll(64, 1)])
    torch.testing.assert_close(others.flatten(1).corrcoef(), torch.eye(5), atol=0.02, rtol=0)


def test_dropout_passes_the_gradient_through_the_same_places():
    values, slope = torch.ones(7, 33, requires_grad=True), torch.randn(33, 7).T
    dropped = Dropout(0.3)(values)
    dropped.backward(slope)
    torch.testing.assert_close(values.grad, dropped.detach() * slope)


@pytest.mark.parametrize("kind", NETWORK_KINDS)
def test_a_step_never_needs_a_value_from_the_device(kind):
    """torch's meta device holds no values, so any step that waited for one would fail there."""
    settings = NetworkSettings(kind=kind, gru_layers=2, memory_hops=1, last_words=4)
    network = build_network(settings, [Channel(torch.randn(WORDS, 8), np.arange(WORDS))], 2).to(
        "meta"
    )
    updater = Updater(network, ONE_OF_TWO, [ChannelSettings()], TrainSettings())
    batch = examples()
    assert updater.step(
        batch.documents, batch.targets, (0.1, 0.1), np.random.default_rng(0)
    ).is_meta


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_a_step_on_cuda_never_makes_the_host_wait():
    network, batch = trainer().network.cuda(), examples()
    updater = Updater(network, ONE_OF_TWO, [ChannelSettings()], TrainSettings())
    try:
        for mode in ("default", "error"):
            torch.cuda.set_sync_debug_mode(mode)
            loss = updater.step(
                batch.documents, batch.targets, (0.1, 0.1), np.random.default_rng(0)
            )
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()


def test_it_stops_early_and_keeps_the_best_epoch():
    training, dev = (
        trainer(epochs=9, patience=2, monitor="loss", min_epoch_steps=10),
        examples(True),
    )
    history = training.fit(examples(), dev)
    assert (len(history.epochs), history.best) == (3, 1)
    logits = training.network.score(dev.documents, dev.rows, NO_LIMITS)
    loss = mean_loss(logits, torch.tensor(dev.targets).float(), ONE_OF_TWO).item()
    assert loss == pytest.approx(history.epochs[0].dev_loss, rel=0.02)


def test_the_filter_penalty_shrinks_the_filters():
    norms = []
    for penalty in (0.0, 0.1):
        training = trainer(network={"filter_penalty": penalty})
        training.fit(examples(), examples())
        norms.append(training.network.convolution.filters.norm())
    assert norms[1] < norms[0] / 2


def test_adversarial_training_also_learns_from_vectors_that_are_moved_to_raise_the_loss():
    exact = dict.fromkeys(["vector_dropout", "pooled_dropout", "gru_dropout"], 0)
    training, batch = trainer(None, exact, adversarial=0.2, precision="fp32"), examples()
    network, packed, passes = training.network, PackedBatch.of(batch.documents), []
    hook = network.register_forward_pre_hook(lambda _, inputs: passes.append(inputs[0].detach()))
    training._updater._gradients(packed, batch.targets)
    hook.remove()

    targets = torch.tensor(batch.targets).float()
    clean, moved = (mean_loss(network(own, packed), targets, ONE_OF_TWO) for own in passes)
    assert moved > clean
    assert (passes[1] - passes[0]).norm(dim=1).max() == pytest.approx(0.2, rel=1e-4)
    [both] = torch.autograd.grad(clean + moved, network.output.weight)
    torch.testing.assert_close(network.output.weight.grad, both)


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
