"""Frame in, analysis out: the one entry for the worker, the command line and evaluation."""

import math
from dataclasses import replace

import cv2

from inference.analysis import SOURCES, Analysis, Detection, Findings, Verdict, any_alert
from inference.geo import Terrain, box_radius_m, footprint, locate, locate_box, pixel_area_m2
from inference.media.frame import Frame, Modality
from inference.media.metadata import Metadata
from inference.media.visibility import why_unseen
from inference.options import PipelineOptions
from inference.serving.heat import HeatStage
from inference.serving.memory import return_pictures_when_freed
from inference.serving.package import installed_packages
from inference.serving.session import Session
from inference.serving.visible import VisibleStage


class Pipeline:
    def __init__(self, options: PipelineOptions = PipelineOptions()) -> None:  # noqa: B008 - frozen
        cv2.setNumThreads(1)  # a core to a frame
        return_pictures_when_freed()
        self.options = options
        self.sessions = {
            role: Session(found, options) for role, found in installed_packages(options.models_dir).items()
        }
        classifier, detector, verifier = (self.sessions["rgb", task] for task in ("classify", "detect", "verify"))
        self.visible = VisibleStage(classifier, detector, verifier, options.sensitivity)
        self.heat = HeatStage(
            self.sessions["thermal", "classify"], self.sessions["thermal", "detect"], options.sensitivity
        )

    def warm_up(self) -> None:
        """Compiles every model now, so that the first fire does not wait for it."""
        for session in self.sessions.values():
            session.warm_up()

    def analyse(self, frame: Frame, terrain: Terrain | None = None, mop_up: bool = False) -> Analysis:
        heat = self.heat.look(frame, mop_up)
        visible = self.visible.look(frame) if frame.modality == Modality.RGB else self._second_opinion(frame, heat)
        detections = [
            _located(detection, frame.metadata, terrain)
            for detection in sorted(visible.detections + heat.detections, key=lambda detection: -detection.score)
        ]
        unseen = why_unseen(frame)
        return Analysis(
            metadata=frame.metadata,
            size_wh=frame.size_wh,
            modality=Modality.THERMAL if heat.detections and not visible.detections else frame.modality,
            score=max(visible.score, heat.score),
            detections=detections,
            heat_map=visible.heat_map if visible.detections or heat.heat_map is None else heat.heat_map,
            unseen=unseen,
            footprint=None if unseen else footprint(frame.metadata, terrain),
            thermal=frame.thermal.summary() if frame.thermal else None,
        )

    def _second_opinion(self, frame: Frame, heat: Findings) -> Findings:
        """On what is only probably thermal. Warm ground in false colours looks like flame, so a person decides."""
        if not frame.thermal or not frame.maybe_thermal or any_alert(heat.detections):
            return Findings()
        seen = self.visible.look(frame)
        if not frame.thermal.is_false_colour:
            return seen
        return replace(seen, detections=[replace(each, verdict=Verdict.REVIEW) for each in seen.detections])


def _located(detection: Detection, metadata: Metadata, terrain: Terrain | None) -> Detection:
    if not detection.peak_xy or not detection.area_px:
        location = locate_box(metadata, detection.label, detection.box, terrain)
        radius_m = box_radius_m(metadata, detection.box, location) if location and detection.label in SOURCES else None
        return replace(detection, location=location, radius_m=radius_m)
    location = locate(metadata, *detection.peak_xy, terrain)
    pixel_m2 = pixel_area_m2(metadata, *detection.peak_xy, location) if location else None
    if not pixel_m2:
        return replace(detection, location=location)
    area_m2 = detection.area_px * pixel_m2
    return replace(detection, location=location, area_m2=round(area_m2, 2), radius_m=math.sqrt(area_m2 / math.pi))
