from collections.abc import Mapping, Sequence
from typing import Any

from django import template

from inference.evaluation.metrics import Rate
from monitor.ingest.models import Frame
from monitor.lab.models import Picture

register = template.Library()


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}"


@register.filter
def interval(rate: Rate) -> str:
    return "{:.0f} to {:.0f}".format(*(100 * end for end in rate.interval))


@register.filter
def signed(points: float) -> str:
    return f"{points:+.1f}".replace("-", "\N{MINUS SIGN}") if round(points, 1) else "0"


@register.inclusion_tag("lab/parts/boxes.html")
def labelled_boxes(picture: Picture) -> dict[str, Any]:
    return {"boxes": [_box(kind, *edges) for kind, *edges in picture.labels]}


@register.inclusion_tag("lab/parts/boxes.html")
def detected_boxes(frame: Frame, detections: Sequence[Mapping[str, Any]], side: str) -> dict[str, Any]:
    sizes = (frame.width, frame.height) * 2
    return {"boxes": [_box(side, *(a / b for a, b in zip(each["box"], sizes, strict=True))) for each in detections]}


def _box(kind: str, left: float, top: float, right: float, bottom: float) -> dict[str, str]:
    return {"kind": kind, "style": f"inset:{top:.2%} {1 - right:.2%} {1 - bottom:.2%} {left:.2%}"}
