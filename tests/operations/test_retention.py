from datetime import timedelta
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command
from django.utils import timezone

from inference.media.frame import Modality
from monitor.accounts.models import User
from monitor.fleet.models import Drone, Fix
from monitor.history.models import Hotspot
from monitor.incidents.models import Sighting
from monitor.ingest import failures, queue
from monitor.ingest.models import Frame, Upload
from monitor.lab.models import Dataset
from monitor.lab.verdicts import usable_frames
from monitor.operations import retention
from monitor.operations.models import Retention
from tests.apps.scenes import NOON, ground, queued, report, seen

pytestmark = pytest.mark.django_db


def age(days=31):
    Upload.objects.update(received_at=timezone.now() - timedelta(days=days))
    Drone.objects.update(last_frame_id=None)


def expire(*arguments, **policy):
    if policy:
        Retention.objects.update_or_create(id=1, defaults=policy)
    call_command("expire", *arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def is_kept(upload):
    """On disk and in its row, which must agree."""
    on_disk = Path(upload.file.path).exists()
    assert bool(Upload.objects.get(id=upload.id).file) == on_disk
    return on_disk


def test_nothing_expires_until_an_admin_says_so(client, drone):
    frame = report(drone)
    Fix.objects.create(drone=drone, at=NOON, pose={})
    age(9000)
    client.force_login(User.objects.create(username="chief", role="admin"))
    form = client.get("/admin/operations/retention/", follow=True).request["PATH_INFO"]
    assert "greater than or equal to 1" in client.post(form, {"clear_days": 0}).text
    expire()
    assert expire("--what-if", "30") == "That would delete 1 clear files and 1 positions.\n"
    assert is_kept(frame.upload)

    client.post(form, {"clear_days": 30})
    expire()
    assert (is_kept(frame.upload), Fix.objects.count()) == (False, 1)


def test_an_expired_frame_keeps_its_record_and_says_that_it_has_no_picture(client_of, drone, operator):
    old = report(drone, lat=39.2, lon=-8.4)
    age()
    recent = report(drone, at_s=60)  # taken long ago, but it has only just arrived
    Drone.objects.update(last_frame_id=None)
    expire(clear_days=30)

    client = client_of(operator)
    record = client.get(f"/api/v1/frames/{old.id}").json()
    assert (record["lat"], record["verdict"], record["picture_url"]) == (39.2, "clear", None)
    for path in (f"frames/{old.id}/picture", f"uploads/{old.upload_id}/file"):
        assert "expired" in client.get(f"/api/v1/{path}").json()["detail"]
    assert (is_kept(old.upload), is_kept(recent.upload), list(usable_frames("rgb"))) == (False, True, [recent])


def test_whatever_matters_stays(client_of, drone, operator):
    def clear(at_s, **fields):
        return report(drone, at_s=at_s, **fields)

    def mark(frame):
        client_of(operator).post(
            f"/api/v1/frames/{frame.id}/incident", {"label": "fire", "x": 5, "y": 5}, "application/json"
        )
        assert Sighting.objects.filter(frame=frame).exists()

    kept = {
        "evidence": report(drone, seen(ground()), at_s=0, modality=Modality.THERMAL),
        "its clear partner": clear(0),
        "to review": report(drone, seen(ground(9000), weak=True), at_s=10),
        "marked by hand": clear(20),
        "the partner of that": clear(20, modality=Modality.THERMAL),
        "could not see": clear(30, unseen="too dark"),
        "hotspot": clear(40),
        "in a dataset": clear(50),
        "cut off": clear(60),
        "in a video with a fire": clear(70),
        "last on the wall": clear(80),
    }
    gone = [clear(90), clear(90, modality=Modality.THERMAL)]
    mark(kept["marked by hand"])
    place = dict.fromkeys(["number", "lat", "lon", "error_m", "radius_m", "count"], 1)
    Hotspot.objects.create(flight=gone[0].upload.flight, frame=kept["hotspot"], last_seen_at=NOON, **place)
    Dataset.objects.create(name="d").pictures.create(has_fire=False, frame=kept["in a dataset"])
    Upload.objects.filter(frames=kept["cut off"]).update(warning="The recording was cut off.")
    Frame.objects.filter(id=report(drone, seen(ground()), at_s=71).id).update(
        upload=kept["in a video with a fire"].upload
    )
    uploads = {why: frame.upload for why, frame in kept.items()} | {"failed": queued(drone)}
    failures.fail(queue.claim(), "Unreadable.")
    uploads["waiting"] = queued(drone)
    age()
    Drone.objects.update(last_frame_id=kept["last on the wall"].id)

    expire(clear_days=30)
    assert [why for why, upload in uploads.items() if not is_kept(upload)] == []
    assert [is_kept(frame.upload) for frame in gone] == [False, False]


def test_a_frame_that_is_taken_up_while_expiry_runs_stays(drone, monkeypatch):
    frames = [report(drone, at_s=at_s) for at_s in (0, 10)]
    age()
    locked = retention.log.locked

    def add_to_a_dataset_first():
        Dataset.objects.create(name="d").pictures.create(has_fire=False, frame=frames[0])
        return locked()

    monkeypatch.setattr(retention.log, "locked", add_to_a_dataset_first)
    monkeypatch.setattr(retention, "BATCH", 1)
    expire(clear_days=30)
    assert [is_kept(frame.upload) for frame in frames] == [True, False]


def test_only_old_telemetry_expires(drone, monkeypatch):
    monkeypatch.setattr(retention, "FIXES_AT_ONCE", 1)
    fixes = [Fix.objects.create(drone=drone, at=timezone.now() - timedelta(days=days), pose={}) for days in (6, 8, 9)]
    expire(telemetry_days=7)
    assert list(Fix.objects.all()) == fixes[:1]
