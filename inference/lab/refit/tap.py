"""The served pipeline, with a tap on what the judging model's head is given."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx

from inference.analysis import Verdict
from inference.boxes import Floats, Pixels
from inference.lab.errors import LabError
from inference.media.frame import Frame
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import MODEL_FILE, Package
from inference.serving.session import Session
from inference.serving.thresholds import logit_of

FIRST_LAYER = "head.cell.weight"
CELLS = 24
SUREST = 8.0  # logits


@dataclass(frozen=True)
class Look:
    """At one window. Only its hottest cells are kept, as the others hardly count towards its logit."""

    logit: float
    cell_logits: Floats
    cells: Floats
    scene: Floats
    """The features of each of those cells, and the mean of all."""
    margin: float = 0
    """Logits by which its frame's score is over the alert threshold."""


class TappedSession(Session):
    def __init__(self, package: Package, options: PipelineOptions, scratch: Path) -> None:
        model = onnx.load(package.model_path)
        if not (layers := [node for node in model.graph.node if FIRST_LAYER in node.input]):
            raise LabError(f"{package.card.version} has no head that a refit can change. Fine-tune it instead.")
        model.graph.output.append(onnx.helper.make_tensor_value_info(layers[0].input[0], onnx.TensorProto.FLOAT, None))
        onnx.save(model, scratch / MODEL_FILE)
        super().__init__(Package(package.card, scratch / MODEL_FILE), options)
        self.looks: list[Look] = []

    def run(self, pixels: Pixels) -> tuple[list[Floats], tuple[int, int]]:
        (logit, cells, features), size_wh = super().run(pixels)
        hottest, table = np.resize(np.argsort(-cells.ravel()), CELLS), features.reshape(len(features), -1).T
        self.looks.append(Look(float(logit), cells.ravel()[hottest], table[hottest].astype(np.float16), table.mean(0)))
        return [logit, cells], size_wh


class Tap:
    def __init__(self, judge: Package, options: PipelineOptions, scratch: Path) -> None:
        self._session = TappedSession(judge, options, scratch)
        self._pipeline = pipeline = Pipeline(options)
        if judge.card.modality == "rgb":
            pipeline.visible = replace(pipeline.visible, verifier=self._session)
        else:
            pipeline.heat = replace(pipeline.heat, classifier=self._session)

    def watch(self, frame: Frame) -> tuple[Verdict, list[Look]]:
        self._session.looks = []
        analysis = self._pipeline.analyse(frame)
        threshold = self._session.card.thresholds[f"alert_{self._pipeline.options.sensitivity}"]
        margin = min(logit_of(max(analysis.score, 1e-6)) - logit_of(threshold), SUREST)
        return analysis.verdict, [replace(each, margin=margin) for each in self._session.looks]

    def look_at(self, window: Pixels) -> Look:
        """With no first stage, and so with no margin."""
        self._session.run(window)
        return self._session.looks.pop()
