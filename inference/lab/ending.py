"""Nodes added to the end of an ONNX model."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper


class Ending:
    def __init__(self, model: onnx.ModelProto) -> None:
        self._graph = model.graph
        self.start: str = model.graph.output[0].name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"emberwatch/{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, values: ArrayLike, dtype: type = np.float32) -> str:
        return self.node("Constant", value=numpy_helper.from_array(np.array(values, dtype)))

    def rows(self, of: str, *indices: int) -> str:
        return self.node("Gather", of, self.constant(indices, np.int64), axis=1)

    def give(self, *outputs: str) -> None:
        self._graph.ClearField("output")
        self._graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs)
