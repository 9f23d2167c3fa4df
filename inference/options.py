from dataclasses import dataclass
from pathlib import Path

from inference.analysis import Sensitivity


@dataclass(frozen=True)
class PipelineOptions:
    sensitivity: Sensitivity = Sensitivity.NORMAL
    models_dir: Path | None = None
    """Packages here replace the shipped ones with the same task and modality."""
    device: str = "CPU"
    streams: int = 1
    """How many threads may analyse at once. Each gets one core: frames in parallel beat cores per frame."""
