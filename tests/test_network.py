"""Both packed paths against the same network, written plainly with padding."""

import numpy as np
import pytest
import torch
from corpora import documents_of, random_ids
from scipy.sparse import random_array
from torch.nn import functional

from seqcnn.model.networks import sequential
from seqcnn.model.networks.layers import convolution, recurrence
from seqcnn.model.networks.layers.channels import Channel
from seqcnn.model.networks.layers.packed import PackedBatch
from seqcnn.model.networks.layers.sparse_product import sparse_product
from seqcnn.model.networks.sequential import SequentialCNN
from seqcnn.model.settings import NetworkSettings
from seqcnn.model.text.documents import NO_LIMITS, Documents, Limits

WORDS = 20


def network_for(seed, **extras):
    torch.manual_seed(seed)
    settings = NetworkSettings(
        ngrams=[(1, 2, 3), (2, 7), (4,)][seed % 3],
        feature_maps=5,
        gru_size=6,
        bidirectional=seed % 4 != 3,
        mean_state=seed % 2 == 0,
        document_max=seed % 3 != 1,
        **extras,
    )
    # The first channel is wider than one block of the sparse product.
    channels = [Channel(torch.randn(WORDS, dim), np.arange(WORDS)) for dim in (70, 3)]
    network = SequentialCNN(settings, channels, 3).eval()
    torch.nn.init.normal_(network.convolution.bias)
    return network


def padded_logits(network, table, nested):
    """Conv1d over each sentence padded with zeros, and torch's GRU over each document."""
    settings, layer, size = network.settings, network.convolution, network.settings.gru_size

    def pool(sentence):
        image = functional.pad(table[sentence].T, (0, 16))
        pooled = []
        for taps, bias in zip(layer.filters.split(layer.ngrams), layer.bias.split(5), strict=True):
            windows = functional.conv1d(image, taps.permute(1, 2, 0), bias)
            pooled.append(windows[:, : max(1, len(sentence) - len(taps) + 1)].relu().amax(1))
        return torch.cat(pooled)

    def summarise(document):
        if not document:
            return torch.zeros(network.maxout.linear.in_features)
        sentences = torch.stack([pool(sentence) for sentence in document])
        states, last = network.recurrence.gru(sentences)
        assert states.shape[1] == size * len(last)
        extras = [states.mean(0)] * settings.mean_state + [
            sentences.amax(0)
        ] * settings.document_max
        return torch.cat([last.flatten(), *extras])

    return network.output(network.maxout(torch.stack([summarise(d) for d in nested])))


@pytest.fixture(params=["kernels", "torch"])
def path(request, monkeypatch):
    if request.param == "torch":
        monkeypatch.setattr(convolution._KernelPooling, "apply", convolution.pool_with_torch)
        monkeypatch.setattr(recurrence, "states_with_kernels", recurrence.states_with_torch)


def outputs_and_gradients(network, table, logits):
    weights = torch.linspace(-1, 1, logits.numel()).view_as(logits).to(logits.device)
    gradients = torch.autograd.grad((logits * weights).sum(), [table, *network.parameters()])
    return [tensor.cpu() for tensor in (logits, *gradients)]


def both_ways(seed, precision=torch.float32, device="cpu"):
    network, nested = network_for(seed), random_ids(seed)
    table = torch.cat([channel.table for channel in network.channels], 1).requires_grad_()
    expected = outputs_and_gradients(network, table, padded_logits(network, table, nested))
    batch = PackedBatch.of(documents_of(nested))
    network.to(device).recurrence.train()  # cuDNN has no backward pass otherwise.
    logits = network(table[batch.words].to(device), batch, precision)
    return outputs_and_gradients(network, table, logits), expected


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("seed", range(12))
def test_outputs_and_gradients_match_the_padded_network(seed):
    torch.testing.assert_close(*both_ways(seed), atol=2e-5, rtol=1e-4)


@pytest.mark.usefixtures("path")
def test_bf16_stays_close():
    for packed, padded in zip(*both_ways(0, torch.bfloat16), strict=True):
        assert functional.cosine_similarity(packed.flatten(), padded.flatten(), 0) > 0.98


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="needs CUDA or MPS")
@pytest.mark.parametrize("seed", range(4))
def test_the_accelerator_matches_the_padded_network(seed):
    found, expected = both_ways(seed, device=torch.accelerator.current_accelerator())
    torch.testing.assert_close(found, expected, atol=2e-3, rtol=1e-2)


@pytest.mark.usefixtures("path")
def test_a_batch_of_empty_documents_has_finite_logits():
    assert network_for(0).score(documents_of([[], []]), np.arange(2), NO_LIMITS).isfinite().all()


@pytest.mark.parametrize("extras", [{}, {"gru_layers": 3}, {"gru_layers": 2, "memory_hops": 2}])
@pytest.mark.parametrize("seed", range(4))
def test_a_document_that_is_read_in_pieces_scores_as_it_does_whole(seed, extras, monkeypatch):
    network = network_for(seed, **extras)
    long = documents_of([[sentence for own in random_ids(seed, 12) for sentence in own]])
    whole = network.score(long, np.arange(1), NO_LIMITS)
    monkeypatch.setattr(sequential, "_SENTENCES_AT_ONCE", 1 + 3 * seed)
    torch.testing.assert_close(network.score(long, np.arange(1), NO_LIMITS), whole)


def test_a_sentence_of_many_blocks_of_windows_is_pooled_whole():
    network, rng = network_for(1), np.random.default_rng(0)
    nested = [[[0] * length + rng.integers(WORDS, size=9).tolist()] for length in range(245, 265)]
    table = torch.cat([channel.table for channel in network.channels], 1)
    found = network.score(documents_of(nested), np.arange(20), NO_LIMITS)
    torch.testing.assert_close(found, padded_logits(network, table, nested), atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_documents_are_taken_and_cut_from_a_mapped_file(seed, tmp_path):
    nested, rows = random_ids(seed), [4, 0, 0, 3]
    documents_of(nested).save(tmp_path / "ids.arrow")
    mapped = Documents.open(tmp_path / "ids.arrow", renumbering=np.arange(WORDS) + 100)
    assert not mapped.ids.flags.owndata
    cut = [[[word + 100 for word in sentence[:3]] for sentence in nested[row][:2]] for row in rows]
    np.testing.assert_equal(
        vars(mapped.take(np.array(rows), Limits(2, 3))), vars(documents_of(cut))
    )


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("seed", range(6))
def test_the_sparse_product_equals_scipy_s(seed, precision):
    random = np.random.default_rng(seed)
    rows, inner, dim = *random.integers(1, 40, 2), [1, 63, 64, 65, 128, 300][seed]
    sparse = random_array((rows, inner), density=0.1, format="csr", dtype=np.float32, rng=random)
    dense = torch.from_numpy(random.normal(size=(inner, dim))).to(precision)
    given = dense.view(torch.uint16) if precision == torch.bfloat16 else dense
    product = sparse_product(sparse.indptr, sparse.indices, sparse.data, given.numpy())
    np.testing.assert_allclose(product, sparse @ dense.float().numpy(), atol=1e-5)
