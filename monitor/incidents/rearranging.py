"""Correcting the grouping, and taking a step back."""

import math
from collections.abc import Collection, Iterable, Sequence

from django.utils import timezone

from inference.geo import distance_m
from monitor.accounts.models import User
from monitor.incidents import actions, extent, news, steps
from monitor.incidents.grouping import new_incident
from monitor.incidents.models import Circle, Incident, Sighting, Step
from monitor.incidents.steps import ConflictError
from monitor.live import log

Status = Incident.Status


@log.locked()
def merge(incident: Incident, other: Incident, user: User, version: int | None = None) -> None:
    """`incident` keeps its number and its state, except that a confirmed wildfire stays one."""
    steps.reload(incident, version)
    steps.reload(other)
    if incident == other or incident.realm != other.realm:
        raise ConflictError("Only two different incidents that are both current, archive or exercise can be merged.")
    if incident.status not in (Status.CLAIMED, Status.JUDGED):
        raise ConflictError(f"Claim incident {incident.id} first.")
    moved = list(other.sightings.values_list("id", flat=True))
    undo = {"fields": steps.fields_of(incident), "other": other.id, "its": steps.fields_of(other), "moved": moved}
    undo |= {"pins": [other.circle, incident.circle], "newest": Sighting.objects.latest("id").id}
    if other.verdict == Incident.Verdict.WILDFIRE and other.status != Status.CLOSED:
        steps.restore(incident, steps.fields_of(other, ("verdict", "verdict_reason", "judged_at", "judged_by_id")))
        incident.status, incident.due_at = Status.JUDGED, None
    _absorb(incident, other, user)
    news.take_in(incident)
    steps.record(incident, "merged", f"Took in incident {other.id}", user, undo)


@log.locked()
def split(incident: Incident, user: User, sighting_ids: Collection[int], version: int | None = None) -> Incident:
    """Gives the new incident, which is the user's to judge."""
    steps.reload(incident, version)
    leaving = [each for each in incident.sightings.order_by("id") if each.id in sighting_ids]
    if incident.status == Status.CLOSED or not 0 < len(leaving) < incident.sighting_count:
        raise ConflictError("A split needs an open incident, some sightings that leave it, and some that stay.")
    undo = {"fields": steps.fields_of(incident), "other": (other := new_incident(leaving[0], user)).id}
    _move([each.id for each in leaving], incident, other)
    news.take_in(incident)
    steps.record(incident, "split", f"Split off incident {other.id}", user, undo)
    steps.record(other, "opened", f"Split from incident {incident.id}", user)
    actions.claim(other, user)
    return other


def nearer_to(sightings: Iterable[Sighting], place: Sequence[float], rival: Sequence[float] | None) -> set[int]:
    """Those that are nearer to `place` than to `rival`. Both begin with a latitude and a longitude."""

    def metres(circle: Circle, to: Sequence[float] | None) -> float:
        return distance_m(circle.lat, circle.lon, to[0], to[1]) if to else math.inf

    return {each.id for each in sightings if (at := each.circle) and metres(at, place) < metres(at, rival)}


@log.locked()
def undo(incident: Incident, user: User, version: int | None = None) -> None:
    """Takes back the latest step, unless the incident has alarmed since. What was seen meanwhile stays."""
    steps.reload(incident, version)
    step = steps.last_standing(incident)
    if not step or not step.undo:
        raise ConflictError(f"Nothing that was done with incident {incident.id} can be undone now.")
    steps.restore(incident, step.undo["fields"])
    if step.kind == "merged":
        other = Incident.objects.get(id=step.undo["other"])
        steps.restore(other, step.undo["its"])
        since, (its_pin, own_pin) = incident.sightings.filter(id__gt=step.undo["newest"]), step.undo["pins"]
        _move([*step.undo["moved"], *(nearer_to(since, its_pin, own_pin) if its_pin else ())], incident, other)
        _take_back(steps.last_standing(other), other, user)
    elif step.kind == "split":
        steps.reload(other := Incident.objects.get(id=step.undo["other"]))
        if other.status != Status.CLAIMED:
            raise steps.overtaken(other)
        _absorb(incident, other, user)
    elif step.kind == "pinned":
        extent.place(incident)
    _take_back(step, incident, user)


def _take_back(step: Step | None, incident: Incident, user: User) -> None:
    assert step
    step.is_undone = True
    step.save()
    steps.record(incident, steps.UNDONE, f"Undid “{step.text}”", user)


def _absorb(incident: Incident, other: Incident, user: User) -> None:
    other.sightings.update(incident=incident)
    extent.rebuild(incident)
    other.status, other.merged_into, other.due_at = Status.CLOSED, incident, None
    other.closed_by, other.closed_at = user, timezone.now()
    steps.record(other, "merged", f"Merged into incident {incident.id}", user)


def _move(sighting_ids: list[int], source: Incident, target: Incident) -> None:
    Sighting.objects.filter(id__in=sighting_ids, incident=source).update(incident=target)
    extent.rebuild(source)
    extent.rebuild(target)
