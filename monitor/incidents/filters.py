from datetime import UTC, datetime
from typing import Annotated

from django.db.models import Q
from ninja import FilterLookup, FilterSchema
from pydantic import AwareDatetime, Field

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
        steps = Step.objects.filter(Q(text__icontains=words) | Q(user__username__icontains=words))
        return Q(id__in=steps.values("incident")) | Q(frame__upload__drone__name__icontains=words)
