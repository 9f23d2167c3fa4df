"""The report as waypoints and outlines. Names are short, because a GPS shows little of them."""

import math

from inference.geo.earth import Place
from monitor.dispatch.formats import Feature, Layer
from monitor.history.mop_up.report import Area, HotspotOut, Report


def layer_of(report: Report) -> Layer:
    flight = report.flight
    prefix = "EXERCISE " if flight.realm == "exercise" else ""
    title = f"{prefix}Mop-up, flight {flight.id}: {flight.name or flight.sender}"
    features = [
        *(Feature("WARNING", warning, {"warning": warning}) for warning in report.warnings),
        *(_waypoint(each, f"{prefix}F{flight.id}-{each.number:02}") for each in report.hotspots),
        *(_outline(each, f"{prefix}{each.name} {number}") for number, each in enumerate(report.heat_areas, 1)),
        *(_outline(each, f"{prefix}No data {number}", muted=True) for number, each in enumerate(report.gaps, 1)),
    ]
    return Layer(" ".join([f"{title}.", *report.warnings]), features)


def _waypoint(hotspot: HotspotOut, name: str) -> Feature:
    qualifier = "at least " if hotspot.is_saturated else "about " if hotspot.is_approximate else ""
    peak = "No temperature" if hotspot.peak_c is None else f"Peak {qualifier}{hotspot.peak_c:.0f} °C"
    done = f" Done by {hotspot.done_by}." if hotspot.is_done else ""
    shown = {
        "number",
        "peak_c",
        "is_saturated",
        "is_approximate",
        "count",
        "last_seen_at",
        "is_done",
        "done_at",
        "done_by",
    }
    return Feature(
        f"{name} done" if hotspot.is_done else name,
        f"{hotspot.heat_class}. {peak}. Within {math.ceil(hotspot.error_m)} m.{done}",
        {"class": hotspot.heat_class.value, **hotspot.model_dump(include=shown)},
        Place(hotspot.lat, hotspot.lon),
        hotspot.error_m,
        time=hotspot.last_seen_at,
        muted=hotspot.is_done,
    )


def _outline(area: Area, name: str, muted: bool = False) -> Feature:
    inside = {"lat": round(area.lat, 6), "lon": round(area.lon, 6)}  # all that a CSV can say of where it is
    properties: dict[str, str | float] = {"class": area.name, "area_m2": round(area.area_m2), **inside}
    return Feature(name, area.name, properties, shape=area.geometry, muted=muted)
