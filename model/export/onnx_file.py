"""A classifier's graph as a file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import compose, helper, numpy_helper

from seqcnn.model.export.graph import OPSET, Graph
from seqcnn.model.files import replacing
from seqcnn.model.task import Task

_IR_VERSION = 8


def write_graph(graph: Graph, logits: str, task: Task, threshold: float, target: Path) -> None:
    nodes, constants = [], [numpy_helper.from_array(a, name) for name, a in graph.constants.items()]
    for included, argument, result in graph.models:
        own = compose.add_prefix_graph(included.graph, f"{result}/", inplace=True)
        nodes.append(helper.make_node("Identity", [argument], [own.input[0].name]))
        nodes += [*own.node, helper.make_node("Identity", [own.output[0].name], [result])]
        constants += own.initializer
    nodes += [
        helper.make_node(operator, inputs, outputs, **{k: _typed(v) for k, v in options.items()})
        for operator, inputs, outputs, options in graph.nodes
    ]
    nodes.append(
        helper.make_node("Sigmoid" if task.multilabel else "Softmax", [logits], ["probabilities"])
    )
    ends = *graph.inputs, ("probabilities", np.float32, ("documents", len(task.classes)))
    *inputs, output = (
        helper.make_tensor_value_info(n, _typed(kind), axes) for n, kind, axes in ends
    )
    model = helper.make_model(
        helper.make_graph(nodes, "seqcnn", inputs, [output], constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=_IR_VERSION,
    )
    properties = {"classes": json.dumps(task.classes)}
    if task.multilabel:
        properties["threshold"] = str(task.probabilities(np.array(threshold)))
    helper.set_model_props(model, properties)
    with replacing(target) as path:
        path.write_bytes(model.SerializeToString())


def _typed(value: Any) -> Any:
    """A numpy type becomes ONNX's number for it."""
    return helper.np_dtype_to_tensor_dtype(np.dtype(value)) if isinstance(value, type) else value
