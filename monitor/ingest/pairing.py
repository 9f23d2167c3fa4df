"""A dual camera writes an RGB and a thermal file for each shot. They may arrive in either order."""

from datetime import timedelta

from inference.geo import distance_m
from monitor.ingest.models import Frame

SAME_SHOT = timedelta(seconds=1)  # camera clocks count whole seconds, and the two sensors can straddle one
SAME_SPOT_M = 25  # what a fast drone covers in that time


def pair(frame: Frame) -> None:
    if not (shutter_at := frame.shutter_at):
        return
    candidates = Frame.objects.filter(
        sender=frame.sender,
        upload__realm=frame.upload.realm,
        partner=None,
        shutter_at__range=(shutter_at - SAME_SHOT, shutter_at + SAME_SHOT),
    ).exclude(modality=frame.modality)
    gaps = {other: abs(other.shutter_at - shutter_at) for other in candidates if other.shutter_at}
    for other in sorted(gaps, key=gaps.__getitem__):
        if _from_the_same_spot(frame, other):
            frame.partner, other.partner = other, frame
            Frame.objects.bulk_update([frame, other], ["partner"])
            return


def _from_the_same_spot(a: Frame, b: Frame) -> bool:
    if a.lat is None or a.lon is None or b.lat is None or b.lon is None:
        return True
    return distance_m(a.lat, a.lon, b.lat, b.lon) <= SAME_SPOT_M
