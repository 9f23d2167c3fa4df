"""Where drones have flown in the last hour, and the ground that they saw.

Every console asks every few seconds. So each web process keeps the picture in memory, reads only the rows that are new
since it last looked, and gives everyone the same answer for a moment.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from django.db.models import Max, Q
from django.utils import timezone
from shapely.geometry.base import BaseGeometry

from monitor.fleet.models import Drone, Fix
from monitor.history.ground import METRE_IN_DEGREES, feature, polygon
from monitor.ingest.models import Frame, Realm

WINDOW = timedelta(hours=1)
FRESH_FOR = timedelta(seconds=4)
SLOT_S = 300  # ground is forgotten a slot at a time
TRACK_STEP_S = 2
TRACK_GAP_S = 300  # after a longer silence the way between two points is not known, and no line is drawn
TOLERANCE = 2 * METRE_IN_DEGREES


class Coverage:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.forget()

    def forget(self) -> None:
        self._read_at: datetime | None = None
        self._last_frame_id = self._last_fix_id = 0
        self._ground: dict[tuple[int | None, int], BaseGeometry] = {}  # by drone and slot
        self._tracks: dict[int, dict[int, tuple[float, float]]] = defaultdict(dict)  # by drone and step
        self._answer = b""

    def geojson(self) -> bytes:
        now = timezone.now()
        with self._lock:
            if not self._read_at or not timedelta() <= now - self._read_at < FRESH_FOR:
                self._refresh(now)
            return self._answer

    def _refresh(self, now: datetime) -> None:
        since = now - WINDOW
        is_exercise = dict(Drone.objects.values_list("id", "is_exercise"))
        drone_ids = set(is_exercise)
        last_frame_id, last_fix_id = (table.objects.aggregate(id=Max("id"))["id"] or 0 for table in (Frame, Fix))
        if self._read_at and self._read_at > since:
            self._add_frames(Q(id__gt=self._last_frame_id), since)
            self._add_fixes(Q(id__gt=self._last_fix_id), since)
        else:
            self._add_frames(Q(upload__received_at__gte=since), since)
            self._add_fixes(Q(drone__in=drone_ids), since)
        self._drop_all_but(drone_ids, since.timestamp())
        real = {key: ground for key, ground in self._ground.items() if not is_exercise.get(key[0] or 0)}
        self._ground = real or self._ground  # beside a real patrol, an exercise must not pass for ground that was seen
        self._answer = json.dumps({"type": "FeatureCollection", "features": list(self._features())}).encode()
        self._read_at, self._last_frame_id, self._last_fix_id = now, last_frame_id, last_fix_id

    def _add_frames(self, unread: Q, since: datetime) -> None:
        frames = Frame.objects.filter(unread, captured_at__gte=since).exclude(upload__realm=Realm.ARCHIVE)
        footprints = defaultdict(list)
        for drone_id, at, lat, lon, footprint, unseen in frames.values_list(
            "upload__drone", "captured_at", "lat", "lon", "footprint", "could_not_see"
        ):
            if drone_id and lat is not None and lon is not None:
                self._tracks[drone_id].setdefault(int(at.timestamp() // TRACK_STEP_S), (lon, lat))
            if footprint and not unseen:
                footprints[drone_id, int(at.timestamp() // SLOT_S)].append(polygon(footprint))
        for key, shapes in footprints.items():
            self._ground[key] = shapely.union_all([*shapes, self._ground.get(key)]).simplify(TOLERANCE / 4)

    def _add_fixes(self, unread: Q, since: datetime) -> None:
        for drone_id, at, pose in Fix.objects.filter(unread, at__gte=since).values_list("drone", "at", "pose"):
            self._tracks[drone_id][int(at.timestamp() // TRACK_STEP_S)] = pose["lon"], pose["lat"]

    def _drop_all_but(self, drone_ids: set[int], since_s: float) -> None:
        """An exercise's drones are deleted when it is removed."""
        for drone_id, slot in list(self._ground):
            if (slot + 1) * SLOT_S < since_s or drone_id not in {None, *drone_ids}:
                del self._ground[drone_id, slot]
        for drone_id, track in list(self._tracks.items()):
            recent = {step: point for step, point in track.items() if step * TRACK_STEP_S >= since_s}
            self._tracks[drone_id] = recent if drone_id in drone_ids else {}

    def _features(self) -> Iterator[dict[str, Any]]:
        latest = max((slot for _, slot in self._ground), default=0)
        earlier = _union(tuple(shape for (_, slot), shape in self._ground.items() if slot < latest))
        covered = shapely.union_all([shape for (_, slot), shape in self._ground.items() if slot == latest]) | earlier
        if not covered.is_empty:
            yield feature(covered.simplify(TOLERANCE), kind="covered")
        for drone_id, track in self._tracks.items():
            steps = sorted(track)
            breaks = np.flatnonzero(np.diff(steps) * TRACK_STEP_S > TRACK_GAP_S) + 1
            for points in np.split(np.array([track[step] for step in steps]), breaks):
                if len(points) > 1:
                    points[:, 0] = np.unwrap(points[:, 0], period=360)
                    line = shapely.LineString(points).simplify(TOLERANCE, preserve_topology=False)
                    yield feature(line, kind="track", drone_id=drone_id)


@lru_cache(maxsize=1)
def _union(shapes: tuple[BaseGeometry, ...]) -> BaseGeometry:
    """Slots that have ended seldom change."""
    return shapely.union_all(shapes)


recent = Coverage()
