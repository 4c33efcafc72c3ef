"""Writing an ONNX graph as nested calls."""

from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn


class Graph:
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
