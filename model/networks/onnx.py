"""The networks as ONNX operators, on word ids that are padded with -1."""

import numpy as np
from torch import nn

from seqcnn.model.export.graph import Graph
from seqcnn.model.networks import Network, SequentialCNN
from seqcnn.model.networks.baselines import KimCNN, PooledVectors, WordRNN
from seqcnn.model.networks.layers.convolution import PackedConvolution
from seqcnn.model.networks.layers.memory import Memory
from seqcnn.model.networks.layers.recurrence import Recurrence, layers_of

EXPORTABLE = ("sequential_cnn", "mean_vectors", "max_vectors", "word_gru", "kim_cnn")


def network_logits(graph: Graph, network: Network) -> str:
    ids = graph.input("words", np.int64, "documents", "sentences", "words")
    is_word = graph("Cast", graph("GreaterOrEqual", ids, 0), to=np.int64)
    words = graph("ReduceSum", is_word, [2], keepdims=0)
    vectors = _look_up(graph, network, graph("Flatten", ids, axis=2))
    lengths = graph("Reshape", words, [-1])
    if isinstance(network, SequentialCNN):
        return _sequential(
            graph, network, _convolution(graph, network.convolution, vectors, lengths), words
        )

    if isinstance(network, KimCNN):
        features = _convolution(graph, network.convolution, vectors, lengths)
    elif isinstance(network, WordRNN):
        features = _recurrence(graph, network.recurrence, vectors, lengths)
    else:
        assert isinstance(network, PooledVectors)
        features = (_mean if network.mode == "mean" else _max)(graph, vectors, lengths)
    hidden = _linear(graph, _zero_if_empty(graph, features, lengths), network.hidden)
    return _linear(graph, graph("Relu", hidden), network.output)


def _sequential(graph: Graph, network: SequentialCNN, pooled: str, words: str) -> str:
    """[documents * sentences, features], with [documents, sentences] lengths -> logits"""
    sentences = graph("Reshape", pooled, graph("Concat", graph("Shape", words), [-1], axis=0))
    lengths = graph("ReduceSum", graph("Min", words, 1), [1], keepdims=0)
    summary = _recurrence(graph, network.recurrence, sentences, lengths)
    if network.settings.document_max:
        summary = graph("Concat", summary, _max(graph, sentences, lengths), axis=1)
    pieces = _linear(graph, _zero_if_empty(graph, summary, lengths), network.maxout.linear)
    pieces = graph("Reshape", pieces, [0, -1, network.maxout.pieces])
    return _linear(graph, graph("ReduceMax", pieces, [2], keepdims=0), network.output)


def _look_up(graph: Graph, network: Network, ids: str) -> str:
    """[rows, words] -> [rows, words, dim], where padding takes a zero vector."""
    tables = ((np.pad(c.table, ((0, 1), (0, 0))), np.append(c.rows, -1)) for c in network.channels)
    channels = [graph("Gather", table, graph("Gather", rows, ids)) for table, rows in tables]
    return graph("Concat", *channels, axis=2)


def _convolution(graph: Graph, layer: PackedConvolution, vectors: str, lengths: str) -> str:
    """[rows, words, dim] -> [rows, features]"""
    image, pooled = graph("Transpose", vectors, perm=[0, 2, 1]), []
    for taps in layer.filters.split(layer.ngrams):
        windows = graph("Conv", image, taps.permute(1, 2, 0), pads=[0, len(taps) - 1])
        fitting = graph("Max", graph("Sub", lengths, len(taps) - 1), 1)
        pooled.append(_max(graph, graph("Transpose", windows, perm=[0, 2, 1]), fitting))
    return graph("Relu", graph("Add", graph("Concat", *pooled, axis=1), layer.bias))


def _recurrence(graph: Graph, recurrence: Recurrence, steps: str, lengths: str) -> str:
    """[documents, steps, features] -> [documents, features]"""
    gru = recurrence.gru
    update_first = np.arange(3 * gru.hidden_size).reshape(3, -1)[[1, 0, 2]].ravel()
    for layer in layers_of(gru):
        input_weights, weights, *biases = (
            np.stack([direction.detach().numpy()[update_first] for direction in kind])
            for kind in zip(*layer, strict=True)
        )
        states, last = graph.several(
            2,
            "GRU",
            graph("Transpose", steps, perm=[1, 0, 2]),
            input_weights,
            weights,
            np.hstack(biases),
            graph("Cast", lengths, to=np.int32),
            hidden_size=gru.hidden_size,
            direction="bidirectional" if gru.bidirectional else "forward",
            linear_before_reset=1,
        )
        steps = graph("Reshape", graph("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1])
    summary = [graph("Flatten", graph("Transpose", last, perm=[1, 0, 2]))]
    if recurrence.mean_state:
        summary.append(_mean(graph, steps, lengths))
    if recurrence.memory:
        summary.append(_memory(graph, recurrence.memory, summary[0], steps, lengths))
    return graph("Concat", *summary, axis=1)


def _memory(graph: Graph, memory: Memory, query: str, states: str, lengths: str) -> str:
    keys = graph("MatMul", states, memory.keys.weight.T * memory.keys.in_features**-0.5)
    for hop in memory.hops:
        scores = graph("MatMul", keys, graph("Unsqueeze", _linear(graph, query, hop), [2]))
        weights = graph("Softmax", _hide_padding(graph, scores, lengths), axis=1)
        read = graph("ReduceSum", graph("Mul", weights, states), [1], keepdims=0)
        query = graph("Add", query, read)
    return query


def _linear(graph: Graph, value: str, layer: nn.Module) -> str:
    return graph("Gemm", value, layer.weight, layer.bias, transB=1)


def _mean(graph: Graph, padded: str, lengths: str) -> str:
    """[rows, steps, features] -> [rows, features], where the padding is zeros."""
    counts = graph("Cast", graph("Unsqueeze", graph("Max", lengths, 1), [1]), to=np.float32)
    return graph("Div", graph("ReduceSum", padded, [1], keepdims=0), counts)


def _max(graph: Graph, padded: str, lengths: str) -> str:
    return graph("ReduceMax", _hide_padding(graph, padded, lengths), [1], keepdims=0)


def _hide_padding(graph: Graph, padded: str, lengths: str) -> str:
    steps = graph("Range", 0, graph("Gather", graph("Shape", padded), 1), 1)
    real = graph("Less", graph("Unsqueeze", steps, [1]), graph("Unsqueeze", lengths, [1, 2]))
    return graph("Where", real, padded, -1e30)


def _zero_if_empty(graph: Graph, features: str, lengths: str) -> str:
    return graph("Where", graph("Unsqueeze", graph("Greater", lengths, 0), [1]), features, 0.0)
