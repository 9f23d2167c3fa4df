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
from inference.zoo.heat import HeatClassifier

Batch = tuple[Tensor, dict[str, Tensor]]
CHUNK = 50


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


def frozen_features(
    network: HeatClassifier, samples: Samples, folder: Path, on_progress: Callable[[int], None]
) -> Batch:
    """Features of every slot. Chunks are filed under their pixels, so a changed mix pays only for what is new."""
    folder.mkdir(parents=True, exist_ok=True)
    device = next(network.parameters()).device
    features, has_fire = [], []
    for start in range(0, len(samples.slots), CHUNK):
        pictures, targets = collate([samples.make(slot) for slot in samples.slots[start : start + CHUNK]])
        digest = hashlib.sha256(samples.recipe.architecture.encode() + pictures.numpy().tobytes()).hexdigest()
        path = folder / f"{digest[:24]}.safetensors"
        if not path.exists():
            with torch.no_grad():
                chunk = torch.cat([network.eval().features(part.to(device)) for part in pictures.split(5)])
            save_file({"features": chunk.half().contiguous().cpu()}, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
        features.append(load_file(path)["features"])
        has_fire.append(targets["has_fire"])
        on_progress(start + len(pictures))
    return torch.cat(features), {"has_fire": torch.cat(has_fire)}
