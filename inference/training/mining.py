"""Hard negatives. A verifier only ever sees what the detector suspects, so that is what it must learn to refuse."""

from pathlib import Path

from numpy.random import Generator

from inference.options import PipelineOptions
from inference.serving.detector import detect
from inference.serving.package import SHIPPED_PACKAGES, Package
from inference.serving.session import Session
from inference.training.corpus import Corpus, Sample
from inference.training.kinds import Size, clear

LEAST_SCORE = 0.04
TRIES = 6


class Mistakes:
    """A kind of picture: real, fire-free, and with something in it that the detector took for fire."""

    def __init__(self, detector: str) -> None:
        shipped = SHIPPED_PACKAGES / detector
        self._detector = Session(Package.open(shipped if shipped.is_dir() else Path(detector)), PipelineOptions())

    def __call__(self, rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
        for _ in range(TRIES):
            sample = clear(rng, corpus, size_wh)
            if boxes := detect(self._detector, sample.pixels, size_wh, LEAST_SCORE):
                sample.decoys = [boxes.box(index) for index in range(min(len(boxes), 3))]
                break
        return sample
