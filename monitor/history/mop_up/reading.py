"""What one frame adds to a mop-up report: heat, searched ground, or a reason why it adds less."""

import math
from enum import StrEnum
from typing import Any

import shapely
from django.conf import settings
from shapely.geometry.base import BaseGeometry

from inference.analysis import SOURCES, Verdict
from inference.geo import Method
from inference.geo.earth import Place
from inference.geo.plane import to_metres
from inference.geo.spots import Patch
from inference.media.frame import Modality
from inference.serving.hotspots import MAX_FAINT
from monitor.history.ground import polygon
from monitor.ingest.models import METADATA, Frame

COARSEST_PIXEL_M = 0.5  # a smouldering stump that fills less of a pixel than this is lost in the ground around it
STEEP_DEG = -75


class Shortfall(StrEnum):
    """Each ends a sentence that starts with a count of frames."""

    UNSEEN = "could not be judged"
    UNPLACED = "had no position or camera angles"
    DOUBTFUL = "may not have been thermal"
    DISTANT = "showed ground too far away to resolve a stump"
    UNMEASURED = "had no temperature readings, and showed only plain fire"
    CROWDED = "showed more faint heat than one frame may list"
    PATROL = "went through as patrol, which does not list faint heat"


def heat_in(frame: Frame) -> list[dict[str, Any]]:
    return [each for each in frame.detections if each["label"] in SOURCES] if frame.thermal else []


def patch_of(heat: dict[str, Any]) -> Patch | None:
    """None if it is placed too vaguely to walk to."""
    place = heat["location"]
    if not place or place["lat"] is None or place["method"] == Method.DRONE:
        return None
    patch = Patch(place["lat"], place["lon"], place["error_m"], heat.get("radius_m", 0), heat["peak_c"])
    return patch if patch.error_m <= settings.MERGE_DISTANCE_M / 2 else None


def searched_by(frame: Frame, origin: Place | None) -> tuple[BaseGeometry | None, list[Shortfall]]:
    """In metres from `origin`."""
    if frame.modality != Modality.THERMAL or not (thermal := frame.thermal):
        return None, []
    metadata = METADATA.validate_python(frame.metadata)
    if frame.could_not_see:
        return None, [Shortfall.UNSEEN]
    if not frame.footprint or not origin or not (pose := metadata.pose):
        return None, [Shortfall.UNPLACED]
    if not thermal["certain"]:
        return None, [Shortfall.DOUBTFUL]

    focal_px = metadata.camera.lens.focal_xy[0]
    range_m = COARSEST_PIXEL_M * focal_px * thermal["width"] / frame.width
    in_view = shapely.make_valid(to_metres(polygon(frame.footprint), origin))
    # Looking down, the footprint's size gives the height over the ground itself, which may be far below the take-off.
    apparent_m = focal_px * math.sqrt(in_view.area / (frame.width * frame.height))
    is_steep = pose.pitch is not None and pose.pitch < STEEP_DEG
    height_m = apparent_m if pose.height_m is None or is_steep else pose.height_m
    reach_m = math.sqrt(max(range_m**2 - height_m**2, 0))
    in_reach = shapely.Point(origin.offset_to(pose.lat, pose.lon)).buffer(reach_m)
    shortfalls = {
        Shortfall.DISTANT: not in_reach.contains(in_view),
        Shortfall.UNMEASURED: thermal["max_c"] is None and not thermal["relative_only"],
        Shortfall.CROWDED: sum(each["verdict"] == Verdict.REVIEW for each in heat_in(frame)) >= MAX_FAINT,
        Shortfall.PATROL: not frame.upload.mop_up,
    }
    ground = in_view & in_reach if shortfalls[Shortfall.DISTANT] else in_view
    return None if ground.is_empty else ground, [each for each, applies in shortfalls.items() if applies]
