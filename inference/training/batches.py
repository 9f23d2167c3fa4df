"""Samples as tensors, and the on-disk cache of a frozen backbone's features."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from inference.boxes import Pixels, size_of
from inference.training.corpus import Sample
from inference.training.samples import Samples
from inference.zoo.classifier import Classifier

Batch = tuple[Tensor, dict[str, Tensor]]
CHUNK = 8


def as_tensor(pictures: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2).float().div_(255)


def collate(samples: Sequence[Sample]) -> Batch:
    """Box targets are laid out as Ultralytics' loss takes them."""
    unit_xyxy = np.concatenate([s.boxes.xyxy / (size_of(s.pixels) * 2) for s in samples])
    targets = {
        "has_fire": np.array([s.has_fire for s in samples]),
        "batch_idx": np.repeat(np.arange(len(samples)), [len(s.boxes) for s in samples]),
        "cls": np.concatenate([s.boxes.classes for s in samples]),
        "bboxes": np.hstack([(unit_xyxy[:, :2] + unit_xyxy[:, 2:]) / 2, unit_xyxy[:, 2:] - unit_xyxy[:, :2]]),
    }
    return as_tensor([s.pixels for s in samples]), {key: torch.tensor(value).float() for key, value in targets.items()}


def frozen_features(network: Classifier, samples: Samples, folder: Path, on_progress: Callable[[int], None]) -> Batch:
    """Features of every slot, filed under their pixels and backbone, so a changed mix pays only for what is new."""
    backbone = hashlib.sha256()
    for tensor in network.backbone.state_dict().values():
        backbone.update(tensor.cpu().numpy().tobytes())
    (folder := folder / backbone.hexdigest()[:24]).mkdir(parents=True, exist_ok=True)
    features, has_fire = [], []
    for start in range(0, len(samples.slots), CHUNK):
        made = [samples.make(slot) for slot in samples.slots[start : start + CHUNK]]
        paths = [folder / f"{hashlib.sha256(each.pixels.tobytes()).hexdigest()[:24]}.safetensors" for each in made]
        if missing := {path: each.pixels for path, each in zip(paths, made, strict=True) if not path.exists()}:
            _save_features(network, missing)
        features += [load_file(path)["features"].clone() for path in paths]  # a copy, to let go of the mapped file
        has_fire += [each.has_fire for each in made]
        on_progress(len(features))
    with torch.autocast("cpu", enabled=False):  # which, in bfloat16, refuses to stack float16
        return torch.stack(features), {"has_fire": torch.tensor(has_fire).float()}


@torch.no_grad()
def _save_features(network: Classifier, pictures: dict[Path, Pixels]) -> None:
    computed = network.eval().features(as_tensor(list(pictures.values())).to(next(network.parameters()).device))
    for path, features in zip(pictures, computed, strict=True):
        save_file({"features": features.half().contiguous().cpu()}, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
