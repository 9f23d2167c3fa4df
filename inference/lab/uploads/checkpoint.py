"""An Ultralytics `.pt` file is a pickle, which may call anything. Only the restricted loader ever opens one."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

import torch
from ultralytics.engine.exporter import Exporter
from ultralytics.nn import tasks
from ultralytics.utils import LOGGER

from inference.lab.errors import LabError

TASKS = {tasks.DetectionModel: ("detect", 640), tasks.ClassificationModel: ("classify", 224)}


def checkpoint_as_onnx(upload: Path, scratch: Path) -> Path:
    LOGGER.setLevel(logging.ERROR)
    if not tasks._SafeLoad.SUPPORTED:  # it would then unpickle freely, without a word
        raise LabError("This version of torch cannot read a .pt file safely. Upload an ONNX export of it.")
    tasks.SAFE_LOAD = True  # also for whatever builds a layer from the checkpoint's own description
    path = Path(shutil.copyfile(upload, scratch / "upload.pt"))
    try:
        checkpoint, _ = tasks.torch_safe_load(path, safe_only=True)
    except Exception as error:
        raise LabError(_why_refused(path)) from error

    model = checkpoint.get("ema") or checkpoint.get("model")
    if type(model) not in TASKS:
        raise LabError("The checkpoint holds neither an Ultralytics detector nor an Ultralytics classifier.")
    model.task, side = TASKS[type(model)]
    trained_at = checkpoint.get("train_args", {}).get("imgsz")
    model.args, model.pt_path = {"data": ""}, str(path)  # the checkpoint's own settings steer nothing
    side = trained_at if isinstance(trained_at, int) and trained_at <= 2048 else side
    settings = {"format": "onnx", "imgsz": side, "dynamic": model.task == "detect", "batch": 1}
    return Path(Exporter(overrides={**settings, "simplify": False, "device": "cpu"})(model=model.float().eval()))


def _why_refused(path: Path) -> str:
    with suppress(Exception):  # this only lists names, and fails on whatever is not a checkpoint
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        if "models.yolo.Model" in names or "models.yolo.DetectionModel" in names:
            return "It is from the original YOLOv5, whose code is not here. Upload an ONNX export of it."
        if foreign := [name for name in names if not name.startswith(("torch.nn.", "ultralytics."))]:
            return f"Loading it would run code that is no part of an Ultralytics model: {', '.join(foreign)}."
    return "The restricted loader refused it. It is damaged, would run code, or is not an Ultralytics checkpoint."
