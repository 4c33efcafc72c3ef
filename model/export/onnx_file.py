"""A classifier's graph as a file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from seqcnn.model.export.graph import Graph
from seqcnn.model.files import replacing
from seqcnn.model.task import Task

_OPSET, _IR_VERSION = 18, 8


def write_graph(graph: Graph, logits: str, task: Task, threshold: float, target: Path) -> None:
    nodes = [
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
    constants = [numpy_helper.from_array(array, name) for name, array in graph.constants.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "seqcnn", inputs, [output], constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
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
