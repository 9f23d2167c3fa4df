"""What a picture says about where, when and through which lens it was taken."""

from inference.media.metadata.overrides import Overrides
from inference.media.metadata.read import metadata_for, read_metadata
from inference.media.metadata.types import Accuracy, Camera, Datum, Laser, Lens, Metadata, Pose

__all__ = [
    "Accuracy",
    "Camera",
    "Datum",
    "Laser",
    "Lens",
    "Metadata",
    "Overrides",
    "Pose",
    "metadata_for",
    "read_metadata",
]
