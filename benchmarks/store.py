"""A season's data for `benchmarks.scale`. A few rows are made as the product makes them, and then copied in bulk."""

import hashlib
import itertools
import math
import random
import uuid
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from io import BytesIO
from typing import Any

import numpy as np
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import F, Model
from django.utils import timezone
from PIL import Image

from inference.geo.earth import Place
from monitor.accounts.models import User, key_of
from monitor.fleet.models import Drone, Fix, Flight
from monitor.history.models import Tally
from monitor.incidents import actions
from monitor.incidents.models import Incident, Sighting, Step
from monitor.ingest.models import Frame, Status, Upload
from monitor.live.models import Event
from tests.apps.scenes import ORIGIN
from tests.history.flying import heat, shoot, square, survey, sweep

DRONES, OPEN, TO_REVIEW, FAILED = 5, 200, 200, 20
FLIGHT_FRAMES, FRAME_S, SIGHTINGS_EACH = 1000, 3.6, 10
REASONS = ("Dust from a tractor", "Low cloud", "Sun on a roof", "Chimney")
Row = dict[str, Any]


def exists() -> bool:
    return Frame.objects.exists()


def summary() -> str:
    tables = (Incident, Sighting, Frame, Flight)
    counts = [f"{table.objects.count():,} {table._meta.verbose_name_plural}" for table in tables]
    return f"{', '.join(counts)} on {connection.vendor}."


def seed(frames: int, incidents: int) -> None:
    """One flight has a twentieth of the frames. The last flight of each drone is an hour long."""
    random.seed(0)
    admin = User.objects.create(username="chief", role="admin")
    drones = [Drone.objects.create(name=f"Drone {number + 1}") for number in range(DRONES)]
    pose = {"content": _picture(), "height_m": 120, "yaw": 0, "pitch": -90, "at": timezone.now() - timedelta(days=365)}
    clear = shoot(drones[0], **pose)
    alert = shoot(drones[0], *(heat(12 * step, radius_m=2) for step in range(4)), at_s=2, **pose)
    clear.upload.refresh_from_db()
    incident = Incident.objects.get()
    actions.claim(incident, admin)
    actions.judge(incident, admin, Incident.Verdict.WILDFIRE)
    actions.close(incident, admin)
    stumps = [(random.uniform(0, 245), random.uniform(0, 196), random.uniform(45, 85)) for _ in range(40)]
    for detections, options in survey(stumps):
        sweep(drones[1], *detections, **options, content=pose["content"], flight="Night mop-up", archive=True)

    if connection.vendor == "sqlite":
        connection.cursor().executescript("PRAGMA synchronous=OFF; PRAGMA journal_mode=OFF; PRAGMA cache_size=-1000000")
    with transaction.atomic():
        burning = _fly(drones, clear, alert, frames - Frame.objects.count(), incidents * SIGHTINGS_EACH)
        _burn(incident, burning, incidents - Incident.objects.count())
        _copy(Event.objects.earliest("seq"), ({"seq": seq} for seq in itertools.islice(_ids(Event), len(burning))))
        for statement in connection.ops.sequence_reset_sql(no_style(), [Flight, Frame, Fix, Incident, Sighting, Step]):
            connection.cursor().execute(statement)
    connection.close()


def take_off() -> None:
    """Moves each drone's last flight to the hour that has just ended, so that the console has tracks to draw."""
    for drone in Drone.objects.all():
        last = Frame.objects.filter(sender=key_of(drone)).latest("id")
        delay, uploads = timezone.now() - last.captured_at, Upload.objects.filter(flight=last.upload.flight_id)
        Frame.objects.filter(upload__in=uploads).update(captured_at=F("captured_at") + delay)
        uploads.update(received_at=F("received_at") + delay)
        moments = dict.fromkeys(["heard_at", "last_frame_at", "position_at"], timezone.now())
        Drone.objects.filter(id=drone.id).update(last_frame_id=last.id, lat=last.lat, lon=last.lon, **moments)


def _fly(drones: list[Drone], clear: Frame, alert: Frame, total: int, alerts: int) -> list[Row]:
    """Gives the frames that show fire."""
    lengths = [total // 20 + (total - total // 20) % FLIGHT_FRAMES] + [FLIGHT_FRAMES] * (
        (total - total // 20) // FLIGHT_FRAMES
    )
    every = max(total // alerts, 1) * SIGHTINGS_EACH
    frame_ids, fix_ids, burning = _ids(Frame), _ids(Fix), []
    routes = {drone: _route(ORIGIN.at(2500 * index, 0)) for index, drone in enumerate(drones)}
    for number, length in enumerate(lengths):
        drone = drones[number % DRONES]
        start = clear.captured_at + timedelta(
            days=3 + 362 * number / len(lengths) - (3 if number == 0 else 0), minutes=20
        )
        times = [start + timedelta(seconds=FRAME_S * step) for step in range(length)]
        flight = Flight.objects.create(sender=key_of(drone), started_at=times[0], ended_at=times[-1])
        uploads, frames, fixes = [], [], []
        for at, place in zip(times, itertools.cycle(routes[drone])):
            frame_id, upload_id = next(frame_ids), uuid.UUID(int=random.getrandbits(128))
            owner = {"sender": flight.sender, "drone_id": drone.id, "flight_id": flight.id}
            uploads.append(
                {
                    "id": upload_id,
                    "fingerprint": hashlib.sha256(upload_id.bytes).hexdigest(),
                    "received_at": at,
                    **owner,
                }
            )
            frames.append(
                {
                    "id": frame_id,
                    "upload_id": upload_id,
                    "sender": flight.sender,
                    "captured_at": at,
                    "shutter_at": at,
                    **place,
                }
            )
            if frame_id % 5 == 0:
                fixes.append({"id": next(fix_ids), "drone_id": drone.id, "at": at})
        alight = [frame for frame in frames if frame["id"] % every < SIGHTINGS_EACH]
        _copy(clear.upload, uploads)
        for is_alight, run in itertools.groupby(frames, lambda frame: frame["id"] % every < SIGHTINGS_EACH):
            _copy(alert if is_alight else clear, run)
        _copy(Fix(pose=ORIGIN._asdict(), at=start), fixes if number < len(lengths) - DRONES else [])
        span = {"first_frame_id": frames[0]["id"], "last_frame_id": frames[-1]["id"]}
        Tally.objects.create(flight=flight, frames=length, alerts=len(alight), **span)
        burning += alight
    failed = {"status": Status.FAILED, "error": "The file is cut short.", "flight_id": None}
    _copy(clear.upload, ({"id": uuid.uuid4(), "fingerprint": str(number), **failed} for number in range(FAILED)))
    return burning


def _burn(model: Incident, burning: list[Row], total: int) -> None:
    """Sightings that are left over go to the last incident, and to the review list."""
    sighting, steps = model.sightings.earliest("id"), list(model.steps.all())
    incidents, sightings, sighting_ids = [], [], _ids(Sighting)
    burning, unsure = burning[:-TO_REVIEW], burning[-TO_REVIEW:]
    each = len(burning) * 97 // 100 // total
    for index, incident_id in zip(range(total), _ids(Incident), strict=False):
        frames = burning[index * each : (index + 1) * each if index < total - 1 else None]
        incidents.append({"id": incident_id, **_incident(model, frames, is_open=index >= total - OPEN)})
        sightings += [(frame, incident_id) for frame in frames]
    _copy(model, incidents)
    _copy(
        sighting,
        (
            {
                "id": next(sighting_ids),
                "frame_id": frame["id"],
                "incident_id": incident_id,
                "is_alert": bool(incident_id),
            }
            | {name: frame[name] for name in ("sender", "captured_at", "lat", "lon")}
            for frame, incident_id in [*sightings, *((frame, None) for frame in unsure)]
        ),
    )
    step_ids = _ids(Step)
    for step in steps:
        _copy(step, ({"id": next(step_ids), "incident_id": row["id"], "at": row["opened_at"]} for row in incidents))


def _incident(model: Incident, frames: list[Row], is_open: bool) -> Row:
    opened_at: datetime = frames[0]["captured_at"]
    place = ORIGIN.at(random.uniform(-1000, 12_000), random.uniform(-2000, 5000))
    shift = np.array([place.lon - ORIGIN.lon, place.lat - ORIGIN.lat])
    verdict = random.choices(["wildfire", "known_burn", "false_alarm"], [1, 0 if is_open else 2, 0 if is_open else 3])[
        0
    ]
    outline = [[(ring + shift).tolist() for ring in rings] for rings in (model.outline or {})["coordinates"]]
    return {
        **place._asdict(),
        **dict.fromkeys(["opened_at", "alarmed_at", "first_seen_at"], opened_at),
        **dict.fromkeys(
            ["first_claimed_at", "claimed_at"], opened_at + timedelta(seconds=random.lognormvariate(3, 0.9))
        ),
        "last_seen_at": frames[-1]["captured_at"],
        "frame_id": frames[0]["id"],
        "sighting_count": len(frames),
        "error_m": random.uniform(10, 90),
        "outline": {"type": "MultiPolygon", "coordinates": outline},
        "status": "judged" if is_open else "closed",
        "verdict": verdict,
        "verdict_reason": random.choice(REASONS) if verdict == "false_alarm" else "",
    }


def _route(corner: Place) -> list[Row]:
    """Lanes of 100 frames, which wander a little."""
    route = []
    for index in range(FLIGHT_FRAMES):
        lane, step = divmod(index, 100)
        east, north = 200 * lane + 15 * math.sin(index / 7), 36 * (99 - step if lane % 2 else step)
        route.append({**corner.at(east, north)._asdict(), "footprint": square(east, north, 140, corner)})
    return route


def _picture() -> bytes:
    texture = np.random.default_rng(0).integers((20, 50, 20), (90, 130, 70), (270, 480, 3), dtype=np.uint8)
    Image.fromarray(texture).resize((1920, 1080), Image.Resampling.BICUBIC).save(
        encoded := BytesIO(), "JPEG", quality=90
    )
    return encoded.getvalue()


def _ids(table: type[Model]) -> Iterator[int]:
    return itertools.count((table._default_manager.order_by("-pk").values_list("pk", flat=True).first() or 0) + 1)


def _copy(model: Model, changes: Iterable[Row]) -> None:
    """Several times quicker than `bulk_create`, since only what changes is prepared again."""
    database = transaction.get_connection()
    fields = {field.attname: field for field in model._meta.concrete_fields}
    usual = {name: field.get_db_prep_save(getattr(model, name), database) for name, field in fields.items()}
    rows = [
        list(
            (usual | {name: fields[name].get_db_prep_save(value, database) for name, value in change.items()}).values()
        )
        for change in changes
    ]
    columns = ", ".join(database.ops.quote_name(field.column or "") for field in fields.values())
    with database.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})", rows
        )
