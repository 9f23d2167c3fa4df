"""The NWCG's names for infrared features. An interpreter gives them by eye; these rules stand in for that."""

import math
from collections.abc import Sequence
from enum import StrEnum

import shapely
from shapely.geometry.base import BaseGeometry

from inference.geo.earth import Place
from inference.geo.spots import BRIDGED_GAP_M
from monitor.history.models import Hotspot

INTENSE_M2 = 10
FEWEST_SCATTERED = 3
FEWEST_SIGHTINGS = 3  # of faint heat, before it is more than possible
MARGIN_M = 3
NO_DATA = "Cloud Cover / No Data"


class HeatClass(StrEnum):
    INTENSE = "IR Intense Heat"
    SCATTERED = "IR Scattered Heat"
    ISOLATED = "IR Isolated Heat Source"
    POSSIBLE = "Possible IR Heat Source"


def classify(
    hotspots: Sequence[Hotspot], origin: Place
) -> tuple[list[HeatClass], list[tuple[HeatClass, BaseGeometry]]]:
    """Each hotspot's class, and the areas of intense and scattered heat, in metres from `origin`."""
    classes = [_alone(each) for each in hotspots]
    discs = [
        shapely.Point(origin.offset_to(each.lat, each.lon)).buffer(max(each.radius_m, 0.1), 4) for each in hotspots
    ]
    areas: list[tuple[HeatClass, BaseGeometry]] = [
        pair for pair in zip(classes, discs, strict=True) if pair[0] == HeatClass.INTENSE
    ]
    sources = [index for index, each in enumerate(classes) if each == HeatClass.ISOLATED]
    tree = shapely.STRtree([discs[index] for index in sources])
    for group in shapely.get_parts(shapely.union_all(shapely.buffer(tree.geometries, BRIDGED_GAP_M / 2, quad_segs=2))):
        members = [sources[found] for found in tree.query(group, "contains")]
        if len(members) >= FEWEST_SCATTERED:
            around = shapely.GeometryCollection([discs[index] for index in members]).convex_hull.buffer(MARGIN_M, 4)
            areas.append((HeatClass.SCATTERED, around))
            for index in members:
                classes[index] = HeatClass.SCATTERED
    return classes, areas


def _alone(hotspot: Hotspot) -> HeatClass:
    if hotspot.is_fire_like:
        return HeatClass.INTENSE if math.pi * hotspot.radius_m**2 >= INTENSE_M2 else HeatClass.ISOLATED
    return HeatClass.ISOLATED if hotspot.count >= FEWEST_SIGHTINGS else HeatClass.POSSIBLE
