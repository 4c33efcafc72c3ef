"""An ONNX graph as nested calls. Only writing it to a file needs the onnx package."""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from seqcnn.model.compute.arrays import Arrays

OPSET = 18


class Graph:
    """Calling it adds an operator. An input is a value's name, or else becomes a constant."""

    def __init__(self) -> None:
        self.inputs: list[tuple[str, DTypeLike, tuple[str, ...]]] = []
        self.nodes: list[tuple[str, list[str], list[str], dict[str, Any]]] = []
        self.constants: Arrays = {}
        self.models: list[tuple[Any, str, str]] = []
        self._names = (f"v{number}" for number in count())

    def input(self, name: str, kind: DTypeLike, *axes: str) -> str:
        self.inputs.append((name, kind, axes))
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [next(self._names) for _ in range(outputs)]
        self.nodes.append((operator, list(map(self._value, inputs)), names, attributes))
        return names

    def include(self, model: Any, argument: str) -> str:
        """A whole ONNX model, with one input and one output."""
        self.models.append((model, argument, result := next(self._names)))
        return result

    def _value(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = np.asarray(value.detach() if hasattr(value, "detach") else value)
        name = next(self._names)
        self.constants[name] = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        return name
