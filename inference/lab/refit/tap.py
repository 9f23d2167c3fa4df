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

FIRST_LAYER = "head.cell.weight"


@dataclass(frozen=True)
class Look:
    """At one window."""

    logit: float
    focus: Floats
    """Its cells' features, each weighted by what it adds to the logit."""
    scene: Floats
    """Their plain mean."""
    weight: float = 1
    """How much it counts in a refit."""


def features_in(model: onnx.ModelProto) -> str:
    """The name of what its head is given, or nothing."""
    return next((str(node.input[0]) for node in model.graph.node if FIRST_LAYER in node.input), "")


class TappedSession(Session):
    def __init__(self, package: Package, options: PipelineOptions, scratch: Path) -> None:
        model = onnx.load(package.model_path)
        if not (features := features_in(model)):
            raise LabError(f"{package.card.version} has no head that a refit can change. Fine-tune it instead.")
        model.graph.output.append(onnx.helper.make_tensor_value_info(features, onnx.TensorProto.FLOAT, None))
        onnx.save(model, scratch / MODEL_FILE)
        super().__init__(Package(package.card, scratch / MODEL_FILE), options)
        self.looks: list[Look] = []

    def run(self, pixels: Pixels) -> tuple[list[Floats], tuple[int, int]]:
        (logit, cells, features), size_wh = super().run(pixels)
        weights, table = np.exp(cells.ravel() - cells.max()), features.reshape(len(features), -1)
        self.looks.append(Look(float(logit), table @ weights / weights.sum(), table.mean(1)))
        return [logit, cells], size_wh


class Tap:
    def __init__(self, judge: Package, options: PipelineOptions, scratch: Path) -> None:
        self._session = TappedSession(judge, options, scratch)
        self._card, out_of_reach = judge.card, {f"alert_{options.sensitivity}": 2.0}
        self._never_alerting = judge.card.model_copy(update={"thresholds": judge.card.thresholds | out_of_reach})
        self._pipeline = pipeline = Pipeline(options)
        if judge.card.modality == "rgb":
            pipeline.visible = replace(pipeline.visible, verifier=self._session)
        else:
            pipeline.heat = replace(pipeline.heat, classifier=self._session)

    def watch(self, frame: Frame, everywhere: bool = False) -> tuple[Verdict, list[Look]]:
        """The pipeline stops looking at its first alert. `everywhere` shows the windows that would alert next."""
        self._session.looks, self._session.card = [], self._never_alerting if everywhere else self._card
        return self._pipeline.analyse(frame).verdict, self._session.looks

    def look_at(self, window: Pixels) -> Look:
        """With no first stage."""
        self._session.run(window)
        return self._session.looks.pop()
