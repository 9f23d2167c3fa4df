"""Copies one clear frame, one incident and the frame that opened it, into a year of flights and fires."""

import itertools
import math
import random
import uuid
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from monitor.accounts.models import key_of
from monitor.bench.inputs.season import ORIGIN
from monitor.fleet.models import Drone, Fix, Flight
from monitor.history.models import Tally
from monitor.incidents.models import Incident, Sighting, Step
from monitor.ingest.models import Frame, Status
from monitor.live.models import Event

DRONES, FAILED = 5, 20
FLIGHT_FRAMES, FRAME_S, SIGHTINGS_EACH = 1000, 3.6, 10
ROWS_AT_ONCE = 2000  # the server is running, and must get its turn to write
REASONS = ("Dust from a tractor", "Low cloud", "Sun on a roof", "Chimney")
RING = np.array([(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])
Row = dict[str, Any]


def multiply(clear_frame_id: int, incident_id: int, incidents: int, still_open: int, frames: int) -> int:
    """Gives the id of the longest flight."""
    random.seed(0)
    connection.cursor().executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-500000")
    clear, incident = Frame.objects.get(id=clear_frame_id), Incident.objects.get(id=incident_id)
    burning = _fly(clear, incident.frame, frames, frames // incidents)
    _burn(incident, burning, incidents, still_open)
    _copy(Event.objects.earliest("seq"), ({"seq": seq} for seq in itertools.islice(_ids(Event), len(burning))))
    failed = {"status": Status.FAILED, "error": "The file is cut short.", "flight_id": None}
    _copy(clear.upload, ({"id": uuid.uuid4(), "fingerprint": str(number), **failed} for number in range(FAILED)))
    return Tally.objects.latest("frames").pk


def _fly(clear: Frame, alert: Frame, total: int, fire_every: int) -> list[Row]:
    """Each drone's last flight has just ended, so the console has tracks to draw. Gives the frames that show fire."""
    drones = [Drone.objects.create(name=f"Drone {number + 1}") for number in range(DRONES)]
    routes = [_route(2500 * number) for number in range(DRONES)]
    usual, rest = divmod(total - total // 20, length := min(FLIGHT_FRAMES, total // 10))
    lengths, now, burning = [total // 20 + rest] + [length] * usual, timezone.now(), []
    for number, length in enumerate(lengths):
        end = now - timedelta(days=360 * max(len(lengths) - DRONES - number, 0) / len(lengths))
        times = [end - timedelta(seconds=FRAME_S * step) for step in reversed(range(length))]
        drone = drones[number % DRONES]
        flight = Flight.objects.create(sender=key_of(drone), started_at=times[0], ended_at=times[-1])
        frames, alight = _track(drone, times, routes[number % DRONES]), []
        for is_alight, run in itertools.groupby(frames, lambda frame: frame["id"] % fire_every < SIGHTINGS_EACH):
            _store(alert if is_alight else clear, rows := list(run), drone, flight)
            alight += rows if is_alight else []
        span = {"first_frame_id": frames[0]["id"], "last_frame_id": frames[-1]["id"]}
        Tally.objects.create(flight=flight, frames=length, alerts=len(alight), **span)
        burning += alight
    return burning


def _store(model: Frame, frames: list[Row], drone: Drone, flight: Flight) -> None:
    owner = {"sender": flight.sender, "drone_id": drone.id, "flight_id": flight.id}
    uploads = [
        {"id": frame["upload_id"], "fingerprint": 2 * frame["upload_id"].hex, "received_at": frame["captured_at"]}
        for frame in frames
    ]
    _copy(model.upload, (upload | owner for upload in uploads))
    _copy(model, frames)


def _track(drone: Drone, times: list[datetime], route: list[Row]) -> list[Row]:
    """Stores where the drone went, and gives the frames that it took."""
    fixes = ({"id": id_, "at": at} for id_, at in zip(_ids(Fix), times[::5], strict=False))
    _copy(Fix(drone=drone, pose=ORIGIN._asdict(), at=times[0]), fixes)
    frames = [
        {"id": id_, "upload_id": uuid.uuid4(), "sender": key_of(drone), "captured_at": at, "shutter_at": at, **place}
        for id_, at, place in zip(_ids(Frame), times, itertools.cycle(route), strict=False)
    ]
    drone.last_frame_id, drone.lat, drone.lon = (frames[-1][name] for name in ("id", "lat", "lon"))
    drone.heard_at = drone.last_frame_at = drone.position_at = times[-1]
    drone.save()
    return frames


def _burn(model: Incident, burning: list[Row], total: int, still_open: int) -> None:
    """As many sightings go to the review list as incidents stay open. The last incident takes what is left over."""
    burning, unsure = burning[:-still_open], burning[-still_open:]
    each = len(burning) * 97 // 100 // total
    incidents, sightings = [], [(frame, 0) for frame in unsure]
    for index, incident_id in zip(range(total), _ids(Incident), strict=False):
        frames = burning[index * each : (index + 1) * each if index < total - 1 else None]
        moved = _moved(model) if index < total - 1 else {}
        incidents.append({"id": incident_id, **_incident(frames, is_open=index >= total - still_open), **moved})
        sightings += [(frame, incident_id) for frame in frames]
    _copy(model, incidents)
    _copy(
        model.sightings.earliest("id"),
        (
            {"id": id_, "frame_id": frame["id"], "incident_id": incident_id or None, "is_alert": bool(incident_id)}
            | {name: frame[name] for name in ("sender", "captured_at", *([] if incident_id else ["lat", "lon"]))}
            for id_, (frame, incident_id) in zip(_ids(Sighting), sightings, strict=False)
        ),
    )
    step_ids = _ids(Step)
    for step in model.steps.all():
        _copy(step, ({"id": next(step_ids), "incident_id": row["id"], "at": row["opened_at"]} for row in incidents))
    for reason in REASONS:
        Step.objects.filter(kind="judged", incident__verdict_reason=reason).update(text=f"False alarm: {reason}")


def _incident(frames: list[Row], is_open: bool) -> Row:
    opened_at: datetime = frames[0]["captured_at"]
    claimed_at = opened_at + timedelta(seconds=random.lognormvariate(3, 0.9))
    verdict = "wildfire" if is_open else random.choices(["wildfire", "known_burn", "false_alarm"], [1, 2, 3])[0]
    return {
        **dict.fromkeys(["opened_at", "alarmed_at", "first_seen_at"], opened_at),
        **dict.fromkeys(["first_claimed_at", "claimed_at"], claimed_at),
        "last_seen_at": frames[-1]["captured_at"],
        "frame_id": frames[0]["id"],
        "sighting_count": len(frames),
        "status": "judged" if is_open else "closed",
        "verdict": verdict,
        "verdict_reason": random.choice(REASONS) if verdict == "false_alarm" else "",
    }


def _moved(model: Incident) -> Row:
    """To somewhere north-east of the origin."""
    place = ORIGIN.at(random.uniform(1000, 13_000), random.uniform(1000, 8000))
    shift = np.array([place.lon - ORIGIN.lon, place.lat - ORIGIN.lat])
    outline = [[(ring + shift).round(7).tolist() for ring in rings] for rings in (model.outline or {})["coordinates"]]
    return {
        **place._asdict(),
        "error_m": random.uniform(10, 90),
        "outline": {"type": "MultiPolygon", "coordinates": outline},
        "hotspots": [spot | {"lon": spot["lon"] + shift[0], "lat": spot["lat"] + shift[1]} for spot in model.hotspots],
    }


def _route(first_east: float) -> list[Row]:
    """Lanes of 100 frames, which wander a little."""
    route = []
    for index in range(FLIGHT_FRAMES):
        lane, step = divmod(index, 100)
        east, north = first_east + 200 * lane + 15 * math.sin(index / 7), 36 * (99 - step if lane % 2 else step)
        lats, lons = ORIGIN.moved(*((east, north) + 70 * RING).T)
        route.append({**ORIGIN.at(east, north)._asdict(), "footprint": np.column_stack([lons, lats]).tolist()})
    return route


def _ids(table: type[Model]) -> Iterator[int]:
    return itertools.count((table._default_manager.order_by("-pk").values_list("pk", flat=True).first() or 0) + 1)


def _copy(model: Model, changes: Iterable[Row]) -> None:
    """Several times quicker than `bulk_create`, since only what changes is prepared again."""
    database = transaction.get_connection()
    fields = {field.attname: field for field in model._meta.concrete_fields}
    usual = {name: field.get_db_prep_save(getattr(model, name), database) for name, field in fields.items()}
    prepared = ({name: fields[name].get_db_prep_save(each[name], database) for name in each} for each in changes)
    columns = ", ".join(database.ops.quote_name(field.column or "") for field in fields.values())
    statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    while rows := [list((usual | change).values()) for change in itertools.islice(prepared, ROWS_AT_ONCE)]:
        with transaction.atomic(), database.cursor() as cursor:
            cursor.executemany(statement, rows)
