from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Any

import shapely
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, File, Form, Router, Schema, UploadedFile
from ninja.errors import HttpError
from pydantic import FiniteFloat
from shapely.geometry import mapping

from monitor.accounts.auth import OPERATORS, UserRequest
from monitor.accounts.models import User
from monitor.incidents.filters import Moment, Words
from monitor.incidents.models import Zone
from monitor.incidents.steps import ConflictError
from monitor.incidents.zones.files import MOST_BYTES, MOST_CORNERS, Named, ZoneError, checked_area, read_zones
from monitor.live import log

router = Router(tags=["Zones"])

LONGEST = timedelta(days=366)
LONGEST_NAME = 120


class Terms(Schema):
    name: Words = Field("", description="For an import, only of polygons that have none")
    kind: Zone.Kind
    starts_at: Moment | None = Field(None, description="By default, now")
    expires_at: Moment


class Drawn(Terms):
    corners: list[tuple[FiniteFloat, FiniteFloat]] = Field(
        min_length=3, max_length=MOST_CORNERS, description="Longitude, latitude"
    )


class ZoneOut(Schema):
    id: int
    name: str
    kind: Zone.Kind
    area: dict[str, Any]
    starts_at: datetime
    expires_at: datetime
    created_by: str = Field(validation_alias="created_by.username")


def unexpired_zones() -> QuerySet[Zone]:
    return Zone.objects.filter(expires_at__gt=timezone.now()).select_related("created_by").order_by("id")


@router.get("/zones", response=list[ZoneOut])
def list_zones(request: UserRequest) -> QuerySet[Zone]:
    return unexpired_zones()


@router.post("/zones", auth=OPERATORS, response=ZoneOut)
def draw_zone(request: UserRequest, drawn: Drawn) -> Zone:
    try:
        area = checked_area(shapely.Polygon(drawn.corners), drawn.name)
    except ZoneError as error:
        raise HttpError(422, str(error)) from error
    return _create([Named(drawn.name, area)], drawn, drawn.kind.label, request.auth)[0]


@router.post("/zones/import", auth=OPERATORS, response=list[ZoneOut])
def import_zones(request: UserRequest, file: File[UploadedFile], terms: Form[Terms]) -> list[Zone]:
    """A zone for each polygon in a GeoJSON, KML or KMZ file; or, if one is faulty, none."""
    try:
        areas = read_zones(file.read(MOST_BYTES + 1))
    except ZoneError as error:
        raise HttpError(422, f"{file.name}: {error}") from error
    return _create(areas, terms, terms.name or PurePath(file.name or "").stem, request.auth)


@router.post("/zones/{int:zone_id}/end", auth=OPERATORS, response=ZoneOut)
def end_zone(request: UserRequest, zone_id: int) -> Zone:
    """The next fire seen in it alarms."""
    with log.locked():
        zone, now = get_object_or_404(Zone, id=zone_id), timezone.now()
        if zone.expires_at <= now:
            raise ConflictError(f"{zone} has already ended.")
        zone.expires_at, zone.ended_by = now, request.auth
        zone.save()
        log.append("zone.ended", zone_id=zone.id)
    return zone


@log.locked()
def _create(areas: list[Named], terms: Terms, unnamed: str, user: User) -> list[Zone]:
    now = timezone.now()
    starts_at = terms.starts_at or now
    if not max(now, starts_at) < terms.expires_at <= now + LONGEST:
        raise HttpError(422, "expires_at: A zone must expire after it starts, in the future, and within a year.")
    zones = [
        Zone.objects.create(
            name=(name.replace("\0", "") or unnamed)[:LONGEST_NAME],
            kind=terms.kind,
            area=mapping(area),
            starts_at=starts_at,
            expires_at=terms.expires_at,
            created_by=user,
        )
        for name, area in areas
    ]
    for zone in zones:
        log.append("zone.added", zone=ZoneOut.from_orm(zone).model_dump())
    return zones
