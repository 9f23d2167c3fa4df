"""A labelled picture in the lab's keeping: the file as it came, and beside it a view for people and for training."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from inference.media.frame import Frame, Modality
from inference.media.still import open_still

VIEW_SIDE = 1280


class Split(StrEnum):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"


class Label(NamedTuple):
    """A box in fractions of the upright picture."""

    kind: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Example:
    path: Path
    modality: Modality
    has_fire: bool
    labels: tuple[Label, ...] = ()
    scene: str = ""
    split: str = ""
    name: str = ""
    is_own: bool = False
    """From the site's flights, not from an archive."""

    @property
    def is_unboxed(self) -> bool:
        """It shows fire, and nobody has said where."""
        return self.has_fire and not self.labels

    def frame(self) -> Frame:
        return _opened(self.path, self.modality)


def keep(data: bytes, name: str, modality: Modality, folder: Path) -> Path:
    """Files it under its hash, so that the same picture has the same stem in every dataset."""
    frame = _opened(data, modality)
    path = folder / f"{hashlib.sha256(data).hexdigest()[:24]}{Path(name).suffix.lower()[:6] or '.jpg'}"
    as_seen = frame.thermal.intensity if frame.thermal and modality == Modality.THERMAL else None
    view = Image.fromarray(frame.crop((0, 0, *frame.size_wh), VIEW_SIDE) if as_seen is None else as_seen)
    view.thumbnail((VIEW_SIDE, VIEW_SIDE))
    folder.mkdir(parents=True, exist_ok=True)
    view.save(view_of(path), quality=92)
    path.write_bytes(data)
    return path


def view_of(path: Path) -> Path:
    """An upright JPEG; of a thermal picture, the intensity that the models see."""
    return path.with_suffix(".view.jpg")


def _opened(source: bytes | Path, modality: Modality) -> Frame:
    """As the server would: it takes nobody's word that a picture is not thermal."""
    return open_still(source, modality=modality if modality == Modality.THERMAL else None)
