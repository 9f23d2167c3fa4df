"""One package, compiled by OpenVINO for this machine."""

import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import openvino as ov
from filelock import FileLock
from platformdirs import user_cache_path

from inference.boxes import Floats, Pixels, size_of
from inference.options import PipelineOptions
from inference.serving.package import Package, Preprocessing

STRIDE = 32
CACHE_PATIENCE_S = 5
CACHE_UNUSED_S = 30 * 24 * 3600
_FIRST_USE = threading.Lock()  # two threads that make a process's first inference together can deadlock in OpenVINO


class Session:
    """Safe to share between threads. Compiles on first use, so a model that no frame needs costs nothing."""

    def __init__(self, package: Package, options: PipelineOptions) -> None:
        self.card = package.card
        self._package = package
        self._options = options
        self._per_thread = threading.local()
        self._compiled: Any = None

    def run(self, pixels: Pixels) -> tuple[list[Floats], tuple[int, int]]:
        """The model's outputs without their batch axis, and the size at which it saw the picture."""
        picture = fitted(pixels, self.card.preprocessing)
        if hasattr(self._per_thread, "request"):
            return self._infer(picture)
        with _FIRST_USE:
            self._compiled = self._compiled or self._compile()
            self._per_thread.request = self._compiled.create_infer_request()
            return self._infer(picture)

    def warm_up(self) -> None:
        self.run(np.zeros((360, 640, 3), np.uint8))

    def _infer(self, picture: Pixels) -> tuple[list[Floats], tuple[int, int]]:
        outputs = self._per_thread.request.infer(picture[None], share_inputs=True)
        return [output[0] for output in outputs.to_tuple()], size_of(picture)

    def _compile(self) -> Any:
        core = ov.Core()
        model = core.read_model(self._package.model_path)
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255)
        steps.input().model().set_layout(ov.Layout("NCHW"))
        config: dict[str, Any] = {"INFERENCE_PRECISION_HINT": "f32"}  # the same scores on every processor
        if self._options.device == "CPU":
            streams = self._options.streams
            config |= {"NUM_STREAMS": streams, "INFERENCE_NUM_THREADS": streams, "ENABLE_CPU_PINNING": False}
        with ExitStack() as held:
            with suppress(OSError):  # with no cache, or one that stays busy, it only starts more slowly
                cache = user_cache_path("emberwatch", ensure_exists=True)
                # OpenVINO writes in place, so another process could read half a model.
                held.enter_context(FileLock(cache / f"{self.card.sha256}.lock", timeout=CACHE_PATIENCE_S))
                config["CACHE_DIR"] = str(cache)
                _forget_unused(cache)
            return core.compile_model(steps.build(), self._options.device, config)


def _forget_unused(cache: Path) -> None:
    """Every model that the lab ever tried leaves tens of megabytes here."""
    for compiled in cache.glob("*.blob"):
        if compiled.stat().st_atime < time.time() - CACHE_UNUSED_S:
            compiled.unlink(missing_ok=True)


def fitted(pixels: Pixels, preprocessing: Preprocessing) -> Pixels:
    """Stretching to whole strides distorts by a few percent at most, and spends nothing on padding."""
    width, height = size_of(pixels)
    size_wh = preprocessing.size_wh
    if preprocessing.fit == "shrink":
        cells = min(preprocessing.side / max(width, height), 1) / STRIDE
        size_wh = STRIDE * max(round(width * cells), 2), STRIDE * max(round(height * cells), 2)
    # Linear interpolation skips pixels past a factor of two, and halving is the only fast area filter.
    while pixels.shape[1] >= 2 * size_wh[0] and pixels.shape[0] >= 2 * size_wh[1]:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(pixels, size_wh, interpolation=cv2.INTER_LINEAR))
