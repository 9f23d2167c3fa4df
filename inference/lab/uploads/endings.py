"""The nodes that turn other people's outputs into ours. Only operators that are the same in every recent opset."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np
import onnx
from onnx import TensorProto

from inference.lab.ending import Ending
from inference.lab.errors import LabError

CORNERS_TO_CENTRE = np.array([[0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5], [-1, 0, 1, 0], [0, -1, 0, 1]])
LEAST_SHARE = 1e-6
PASSES_ON = ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Cast", "QuantizeLinear", "DequantizeLinear")


class Layout(Enum):
    BY_ANCHOR = auto()
    """(centre, size, a score for each class) x anchors: Ultralytics' usual export, and ours."""
    FINAL_BOXES = auto()
    """Boxes x (corners, score, class): YOLOv10 and 26, and exports with NMS."""
    WITH_OBJECTNESS = auto()
    """Anchors x (centre, size, objectness, a score for each class): the original YOLOv5."""


def end_as_detector(model: onnx.ModelProto, layout: Layout, sources: Sequence[Sequence[int]]) -> None:
    """`sources` lists, for each of our classes, those of the model's that mean it."""
    end = Ending(model)
    table = end.start if layout == Layout.BY_ANCHOR else end.node("Transpose", end.start, perm=[0, 2, 1])
    boxes = end.rows(table, 0, 1, 2, 3)
    if layout == Layout.FINAL_BOXES:
        boxes = end.node("MatMul", end.constant(CORNERS_TO_CENTRE), boxes)

    def score_of(index: int) -> str:
        if layout == Layout.BY_ANCHOR:
            return end.rows(table, 4 + index)
        if layout == Layout.WITH_OBJECTNESS:
            return end.node("Mul", end.rows(table, 4), end.rows(table, 5 + index))
        is_class = end.node("Equal", end.rows(table, 5), end.constant(index))
        return end.node("Mul", end.rows(table, 4), end.node("Cast", is_class, to=TensorProto.FLOAT))

    nothing = end.node("Mul", end.rows(table, 4), end.constant(0))
    scores = [end.node("Max", *map(score_of, indices)) if indices else nothing for indices in sources]
    end.give(end.node("Concat", boxes, *scores, axis=1))


def end_as_classifier(model: onnx.ModelProto, burning: Sequence[int], class_count: int) -> None:
    """The logit of fire, and the same again as a map of one cell."""
    end, last = Ending(model), _last_operator(model)
    if len(burning) == class_count and (last == "Softmax" or (last != "Sigmoid" and class_count > 1)):
        raise LabError("It must choose among classes that all mean fire or smoke, so every picture would be a fire.")
    shares = end.start
    if last not in ("Softmax", "Sigmoid"):
        shares = end.node("Sigmoid", shares) if class_count == 1 else end.node("Softmax", shares, axis=1)
    if last == "Sigmoid":  # each class is scored by itself, so their sum can pass one
        share = end.node("Max", *(end.rows(shares, index) for index in burning))
    else:
        share = end.node("MatMul", shares, end.constant([[index in burning] for index in range(class_count)]))
    rest = end.node("Sub", end.constant(1 + LEAST_SHARE), share)
    # Added, where a maximum would turn a damaged model's NaN into a number.
    logs = (end.node("Log", end.node("Add", each, end.constant(LEAST_SHARE))) for each in (share, rest))
    logit = end.node("Sub", *logs)
    end.give(*(end.node("Reshape", logit, end.constant(shape, np.int64)) for shape in ([1], [1, 1, 1, 1])))


def _last_operator(model: onnx.ModelProto) -> str:
    made_by = {output: node for node in model.graph.node for output in node.output}
    node = made_by.get(model.graph.output[0].name)
    while node and node.op_type in PASSES_ON:
        node = made_by.get(node.input[0])
    return node.op_type if node else ""
