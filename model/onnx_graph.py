"""The whole classifier as one ONNX graph. `onnx_inputs` makes what it takes."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from seqcnn.model.blend import LINEAR, NETWORK, WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.model.files import replacing
from seqcnn.model.linear import LinearModel
from seqcnn.model.network import SequentialCNN
from seqcnn.model.recurrence import SentenceGRU

_OPSET, _IR_VERSION = 18, 8


class _Graph:
    """Calling it adds an operator. An input is a value's name, or else becomes a constant."""

    def __init__(self) -> None:
        self.inputs: list[onnx.ValueInfoProto] = []
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in count())

    def input(self, name: str, kind: int, *axes: str) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, axes))
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [next(self._names) for _ in range(outputs)]
        self.nodes.append(
            helper.make_node(operator, list(map(self._value, inputs)), names, **attributes)
        )
        return names

    def linear(self, value: str, layer: nn.Linear) -> str:
        return self("Gemm", value, layer.weight, layer.bias, transB=1)

    def _value(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = np.asarray(value.detach() if isinstance(value, Tensor) else value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(array, next(self._names)))
        return self.constants[-1].name


def export(classifier: Classifier, target: Path) -> None:
    graph, parts, blend = _Graph(), classifier.parts, classifier.blends[WHOLE]
    scores = {}
    if parts.network:
        scores[NETWORK] = _network(graph, parts.network)
    if parts.linear:
        scores[LINEAR] = _linear(graph, parts.linear)
    logits = graph(
        "Sum", *(graph("Mul", scores[p], w) for p, w in blend.weights.items()), blend.bias
    )
    graph("Sigmoid" if classifier.multilabel else "Softmax", logits)
    graph.nodes[-1].output[0] = "probabilities"

    shape: list[str | int] = ["documents", len(classifier.classes)]
    output = helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, shape)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "seqcnn", graph.inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    properties = {"classes": json.dumps(classifier.classes)}
    if classifier.multilabel:
        properties["threshold"] = str(1 / (1 + np.exp(-blend.threshold)))
    helper.set_model_props(model, properties)
    with replacing(target) as path:
        path.write_bytes(model.SerializeToString())


def _linear(graph: _Graph, linear: LinearModel) -> str:
    ids = graph.input("ngrams", TensorProto.INT64, "documents", "ngrams")
    values = graph.input("ngram_values", TensorProto.FLOAT, "documents", "ngrams")
    weights = graph(
        "Gather", np.pad(linear.weights, ((0, 1), (0, 0))), ids
    )  # Padding, -1, is zero.
    return graph("Add", graph("Einsum", values, weights, equation="dn,dnc->dc"), linear.bias)


def _network(graph: _Graph, network: SequentialCNN) -> str:
    ids = graph.input("words", TensorProto.INT64, "documents", "sentences", "words")
    is_word = graph("Cast", graph("GreaterOrEqual", ids, 0), to=TensorProto.INT64)
    words = graph("ReduceSum", is_word, [2], keepdims=0)
    is_sentence = graph("Min", words, 1)
    pooled = _convolution(
        graph, network, graph("Flatten", ids, axis=2), graph("Reshape", words, [-1, 1, 1])
    )
    sentences = graph("Reshape", pooled, graph("Concat", graph("Shape", words), [-1], axis=0))

    summary = _recurrence(
        graph, network.recurrence, sentences, graph("ReduceSum", is_sentence, [1], keepdims=0)
    )
    if network.settings.document_max:
        real = graph("Unsqueeze", graph("Cast", is_sentence, to=TensorProto.FLOAT), [2])
        summary.append(graph("ReduceMax", graph("Mul", sentences, real), [1], keepdims=0))
    pieces = graph.linear(graph("Concat", *summary, axis=1), network.maxout.linear)
    pieces = graph("Reshape", pieces, [0, -1, network.maxout.pieces])
    return graph.linear(graph("ReduceMax", pieces, [2], keepdims=0), network.output)


def _convolution(graph: _Graph, network: SequentialCNN, ids: str, lengths: str) -> str:
    """[rows, words] -> [rows, features], where padding, -1, takes a zero vector."""
    channels = [
        graph(
            "Gather", np.pad(c.table, ((0, 1), (0, 0))), graph("Gather", np.append(c.rows, -1), ids)
        )
        for c in network.channels
    ]
    image = graph("Transpose", graph("Concat", *channels, axis=2), perm=[0, 2, 1])
    starts = graph("Range", 0, graph("Gather", graph("Shape", ids), 1), 1)
    layer, pooled = network.convolution, []
    for taps in layer.filters.split(layer.ngrams):
        windows = graph("Conv", image, taps.permute(1, 2, 0), pads=[0, len(taps) - 1])
        fits = graph("LessOrEqual", starts, graph("Max", graph("Sub", lengths, len(taps)), 0))
        pooled.append(graph("ReduceMax", graph("Where", fits, windows, -np.inf), [2], keepdims=0))
    return graph("Relu", graph("Add", graph("Concat", *pooled, axis=1), layer.bias))


def _recurrence(graph: _Graph, recurrence: SentenceGRU, sentences: str, lengths: str) -> list[str]:
    """[documents, sentences, features] -> the last states, and perhaps the mean ones."""
    gru = recurrence.gru
    update_first = np.arange(3 * gru.hidden_size).reshape(3, -1)[[1, 0, 2]].ravel()
    input_weights, weights, *biases = (
        np.stack([direction.detach().numpy()[update_first] for direction in kind])
        for kind in zip(*gru.all_weights, strict=True)
    )
    states, last = graph.several(
        2,
        "GRU",
        graph("Transpose", sentences, perm=[1, 0, 2]),
        input_weights,
        weights,
        np.hstack(biases),
        graph("Cast", lengths, to=TensorProto.INT32),
        hidden_size=gru.hidden_size,
        direction="bidirectional" if gru.bidirectional else "forward",
        linear_before_reset=1,
    )
    summary = [last]
    if recurrence.mean_state:
        counts = graph("Cast", graph("Max", lengths, 1), to=TensorProto.FLOAT)
        total = graph("ReduceSum", states, [0], keepdims=0)
        summary.append(graph("Div", total, graph("Unsqueeze", counts, [1])))
    return [graph("Flatten", graph("Transpose", part, perm=[1, 0, 2])) for part in summary]
