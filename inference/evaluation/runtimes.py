"""The runtimes that a package can be timed on, each on one core. Emberwatch serves on the first."""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from inference.boxes import Floats, Pixels, size_of
from inference.options import PipelineOptions
from inference.serving.package import Package
from inference.serving.session import Session, fitted


class OnnxRuntimeSession(Session):
    def __init__(self, package: Package, options: PipelineOptions) -> None:
        import onnxruntime

        super().__init__(package, options)
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(package.model_path, settings, ["CPUExecutionProvider"])

    def run(self, pixels: Pixels) -> tuple[list[Floats], tuple[int, int]]:
        picture = fitted(pixels, self.card.preprocessing)
        batch = picture.transpose(2, 0, 1)[None].astype(np.float32, order="C") / 255
        outputs = self._session.run(None, {self._session.get_inputs()[0].name: batch})
        return [output[0] for output in outputs], size_of(picture)


RUNTIMES: dict[str, Callable[[Package, PipelineOptions], Session]] = {
    "openvino": Session,
    "onnxruntime": OnnxRuntimeSession,
}


def installed_runtimes() -> list[str]:
    return [name for name in RUNTIMES if find_spec(name)]
