from datetime import UTC, datetime
from typing import Annotated

from django.db.models import Q
from ninja import FilterLookup, FilterSchema
from pydantic import AwareDatetime, Field

from monitor.accounts.models import User, key_of
from monitor.fleet.models import Drone
from monitor.incidents.models import Incident, Step
from monitor.ingest.models import Realm

Moment = Annotated[AwareDatetime, Field(gt=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]
Words = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]


class IncidentFilter(FilterSchema):
    status: Annotated[list[Incident.Status] | None, FilterLookup("status__in")] = None
    verdict: Annotated[list[Incident.Verdict] | None, FilterLookup("verdict__in")] = None
    realm: Realm | None = None
    since: Annotated[Moment | None, FilterLookup("last_seen_at__gte")] = None
    until: Annotated[Moment | None, FilterLookup("first_seen_at__lte")] = None
    q: Words | None = Field(None, description="A number, or words in a note, a reason, or a drone's or person's name")

    def filter_q(self, words: str | None) -> Q:
        if not (words := (words or "").strip()):
            return Q()
        if (number := words.removeprefix("#")).isdecimal() and len(number) < 12:
            return Q(id=int(number))
        people = User.objects.filter(username__icontains=words)
        steps = Step.objects.filter(Q(text__icontains=words) | Q(user__in=people)).values("incident")
        drones = [key_of(drone) for drone in Drone.objects.filter(name__icontains=words)]
        return Q(id__in=steps) | Q(frame__sender__in=drones) if drones else Q(id__in=steps)
