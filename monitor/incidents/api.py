from datetime import UTC, datetime
from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import FilterLookup, FilterSchema, Query, Router, Schema
from ninja.pagination import LimitOffsetPagination, paginate
from pydantic import AwareDatetime, Field

from monitor.accounts.auth import OPERATORS, UserRequest
from monitor.incidents import actions
from monitor.incidents.models import Incident, Sighting, review_list
from monitor.incidents.schemas import IncidentOut, SightingOut, incidents_to_show, sightings_to_show
from monitor.ingest.models import Realm

router = Router(tags=["Incidents"])

Moment = Annotated[AwareDatetime, Field(gt=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]


class Page(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=500)
        offset: int = Field(0, ge=0, le=10**9)


class IncidentFilter(FilterSchema):
    status: Annotated[list[Incident.Status] | None, FilterLookup("status__in")] = None
    realm: Realm | None = None
    since: Annotated[Moment | None, FilterLookup("last_seen_at__gte")] = None
    until: Annotated[Moment | None, FilterLookup("first_seen_at__lte")] = None


@router.get("/incidents", response=list[IncidentOut])
@paginate(Page)
def list_incidents(request: UserRequest, filters: Query[IncidentFilter]) -> QuerySet[Incident]:
    """Newest first."""
    return incidents_to_show(filters.filter(Incident.objects.all()))


@router.get("/incidents/{int:incident_id}", response=IncidentOut)
def get_incident(request: UserRequest, incident_id: int) -> Incident:
    return get_object_or_404(incidents_to_show(Incident.objects.all()), id=incident_id)


@router.get("/incidents/{int:incident_id}/sightings", response=list[SightingOut])
@paginate(Page)
def list_sightings(request: UserRequest, incident_id: int) -> QuerySet[Sighting]:
    return sightings_to_show(get_object_or_404(Incident, id=incident_id).sightings.all())


@router.post("/incidents/{int:incident_id}/acknowledge", auth=OPERATORS, response=IncidentOut)
def acknowledge(request: UserRequest, incident_id: int) -> Incident:
    """Silences the alarm on every console. 409 if someone else was first."""
    actions.acknowledge(incident := get_object_or_404(Incident, id=incident_id), request.auth)
    return incident


@router.post("/incidents/{int:incident_id}/close", auth=OPERATORS, response=IncidentOut)
def close(request: UserRequest, incident_id: int) -> Incident:
    actions.close(incident := get_object_or_404(Incident, id=incident_id), request.auth)
    return incident


@router.get("/review", response=list[SightingOut])
@paginate(Page)
def list_review(request: UserRequest) -> QuerySet[Sighting]:
    """Sightings too weak to open an incident alone."""
    return sightings_to_show(review_list())


@router.post("/sightings/{int:sighting_id}/escalate", auth=OPERATORS, response=IncidentOut)
def escalate(request: UserRequest, sighting_id: int) -> Incident:
    """Opens an incident from a sighting on the review list."""
    return actions.escalate(get_object_or_404(Sighting, id=sighting_id), request.auth)


@router.post("/sightings/{int:sighting_id}/dismiss", auth=OPERATORS, response=SightingOut)
def dismiss(request: UserRequest, sighting_id: int) -> Sighting:
    actions.dismiss(sighting := get_object_or_404(Sighting, id=sighting_id), request.auth)
    return sighting
