"""The whole classifier as one ONNX graph."""

import json
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

from seqcnn.model.blend import LINEAR, NETWORK, WHOLE
from seqcnn.model.classifier import Classifier
from seqcnn.model.errors import InputError
from seqcnn.model.files import replacing
from seqcnn.model.linear import LinearModel
from seqcnn.model.onnx.builder import Graph
from seqcnn.model.onnx.networks import EXPORTABLE, network_logits

_OPSET, _IR_VERSION = 18, 8


def export(classifier: Classifier, target: Path) -> None:
    graph, parts, blend = Graph(), classifier.parts, classifier.blends[WHOLE]
    if not (parts.network.settings.kind in EXPORTABLE if parts.network else parts.linear):
        raise InputError(
            "This kind of classifier has no ONNX graph. Those that have are the linear models of "
            f"n-grams, and {', '.join(EXPORTABLE)}. Set model.kind to one, or use `seqcnn serve`."
        )
    scores = {}
    if parts.network:
        scores[NETWORK] = network_logits(graph, parts.network)
    if parts.linear:
        scores[LINEAR] = _linear(graph, parts.linear)
    weighted = [graph("Mul", scores[part], weight) for part, weight in blend.weights.items()]
    logits = graph("Sum", *weighted, blend.bias)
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


def _linear(graph: Graph, linear: LinearModel) -> str:
    ids = graph.input("ngrams", TensorProto.INT64, "documents", "ngrams")
    values = graph.input("ngram_values", TensorProto.FLOAT, "documents", "ngrams")
    table = np.pad(linear.weights, ((0, 1), (0, 0)))  # Padding, -1, finds zeros.
    weights = graph("Gather", table, ids)
    return graph("Add", graph("Einsum", values, weights, equation="dn,dnc->dc"), linear.bias)
