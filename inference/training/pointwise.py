"""Rewrites a quantised transformer's linear layers as 1 x 1 convolutions, which compute the same thing.

On processors without VNNI, OpenVINO's INT8 matrix product is slower than float, and its INT8 convolution is twice
as fast. This comes after quantisation because NNCF can smooth the outliers of a matrix product, not of a convolution.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

ROW_AXIS = "pointwise_row_axis"


def linear_to_pointwise(model: onnx.ModelProto) -> None:
    graph = model.graph
    made_by = {output: node for node in graph.node for output in node.output}
    constants = {tensor.name: tensor for tensor in graph.initializer}
    graph.initializer.append(numpy_helper.from_array(np.array([1], np.int64), ROW_AXIS))
    nodes = []
    for node in graph.node:
        weights = made_by.get(node.input[1]) if node.op_type == "MatMul" else None
        if weights is None or weights.op_type != "DequantizeLinear" or weights.input[0] not in constants:
            nodes.append(node)
            continue
        stored = constants[weights.input[0]]
        stored.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(stored).T[..., None, None].copy(), stored.name))
        nodes += _as_convolution(node, weights, made_by)
    rewritten = onnx.GraphProto(node=_needed(nodes, {output.name for output in graph.output}))
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.node.extend(rewritten.node)


def _as_convolution(
    product: onnx.NodeProto, weights: onnx.NodeProto, made_by: dict[str, onnx.NodeProto]
) -> list[onnx.NodeProto]:
    """Tokens (1, N, C) become a picture (1, C, 1, N) before they are quantised, and tokens again afterwards."""
    dequantise = made_by[product.input[0]]
    quantise = made_by[dequantise.input[0]]
    row, picture, quantised, restored, kernel, convolved, last = (f"{product.name}/{step}" for step in range(7))
    return [
        helper.make_node("Unsqueeze", [quantise.input[0], ROW_AXIS], [row]),
        helper.make_node("Transpose", [row], [picture], perm=[0, 3, 1, 2]),
        helper.make_node("QuantizeLinear", [picture, *quantise.input[1:]], [quantised]),
        helper.make_node("DequantizeLinear", [quantised, *dequantise.input[1:]], [restored]),
        helper.make_node("DequantizeLinear", weights.input, [kernel], axis=0),
        helper.make_node("Conv", [restored, kernel], [convolved]),
        helper.make_node("Transpose", [convolved], [last], perm=[0, 2, 3, 1]),
        helper.make_node("Squeeze", [last, ROW_AXIS], product.output),
    ]


def _needed(nodes: list[onnx.NodeProto], wanted: set[str]) -> list[onnx.NodeProto]:
    kept = []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            kept.append(node)
            wanted.update(node.input)
    return kept[::-1]
