"""The nodes that a refit adds to the head. They can only lower a cell's logit, so a fire in another cell stands."""

import onnx

from inference.lab.ending import Ending
from inference.lab.refit.prototypes import SHARES, SHARPNESS, Prototypes
from inference.lab.refit.tap import features_in

UNLIKE = 0.35  # the likeness up to which nothing changes; real distant plumes come close to it
DEPTH = 12.0  # logits lost for each 1 of likeness above that


def add_lowering(model: onnx.ModelProto, prototypes: Prototypes) -> None:
    end, cells = Ending(model), features_in(model)
    logit, heat = (output.name for output in model.graph.output)

    def cosines(part: int, features: str) -> str:
        centred = end.node("Sub", features, end.constant(prototypes.centre[part, :, None, None]))
        directions = end.constant(SHARPNESS * SHARES[part] * prototypes.directions[:, part, :, None, None])
        return end.node("Conv", end.node("LpNormalization", centred, axis=1), directions)

    def pooled(logits: str) -> str:
        return end.node("ReduceLogSumExp", logits, axes=[1, 2, 3], keepdims=0)

    of_scene = end.node("Sub", cosines(1, end.node("GlobalAveragePool", cells)), end.constant(SHARPNESS))
    kernel = end.node("Exp", end.node("Add", cosines(0, cells), of_scene))
    weights, bias = end.constant(DEPTH * prototypes.weights[None, :, None, None]), end.constant([-DEPTH * UNLIKE])
    lowered = end.node("Sub", heat, end.node("Relu", end.node("Conv", kernel, weights, bias)))
    end.give(end.node("Add", logit, end.node("Sub", pooled(lowered), pooled(heat))), lowered)
