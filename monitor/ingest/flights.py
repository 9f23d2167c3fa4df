"""Which flight a frame is of, where its sender did not say."""

from datetime import timedelta

from django.dispatch import Signal

from monitor.fleet.models import Flight, Mode
from monitor.ingest.models import Frame, Upload

LONGEST_PAUSE = timedelta(minutes=10)

flights_joined = Signal()
"""Sent with `kept` and `other`, just before `other` is deleted."""


def file_under_flight(frame: Frame) -> None:
    """Call under the log's lock. Frames come in any order, so one may show that two flights are one."""
    upload = frame.upload
    at = frame.shutter_at or frame.captured_at  # a clock of unknown zone still shows the pauses
    if upload.fields.flight:
        flights = list(Flight.objects.filter(id=upload.flight_id or 0))
    else:
        mode = Mode.MOP_UP if upload.mop_up else Mode.PATROL
        near = Flight.objects.filter(ended_at__gte=at - LONGEST_PAUSE, started_at__lte=at + LONGEST_PAUSE)
        alike = near.filter(sender=frame.sender, name="", mode=mode)
        flights = sorted(alike, key=lambda each: each.id) or [Flight(sender=frame.sender, mode=mode)]
    flight, *others = flights
    moments = [at, *(moment for each in flights for moment in (each.started_at, each.ended_at) if moment)]
    flight.started_at, flight.ended_at = min(moments), max(moments)
    flight.save()
    for other in others:
        other.uploads.update(flight=flight)
        flights_joined.send(Flight, kept=flight, other=other)
        other.delete()
    if upload.flight_id != flight.id:
        upload.flight = flight
        Upload.objects.filter(id=upload.id).update(flight=flight)
