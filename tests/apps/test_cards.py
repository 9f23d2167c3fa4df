from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from monitor.fleet.models import Flight
from monitor.incidents import actions
from monitor.incidents.models import Incident
from monitor.ingest import failures, queue
from monitor.ingest.models import Upload
from monitor.ingest.recording import record
from tests.apps.scenes import MP4_HEAD, NOON, analysis_of, ground, jpeg, queued, report, seen


class Importer:
    def __init__(self, client, files, **choices):
        self.client, self.files = client, files
        listed = [{"path": path, "size": len(content)} for path, content in files.items()]
        self.manifest = {"name": "card", "files": listed, **choices}
        self.id = self.open()["id"]

    def open(self):
        return self.client.post("/api/v1/cards", self.manifest, "application/json").json()

    def summary(self):
        return self.client.get(f"/api/v1/cards/{self.id}").json()

    def listed(self, **query):
        return {each["path"]: each for each in self.client.get(f"/api/v1/cards/{self.id}/files", query).json()["items"]}

    def outcomes(self):
        return {path: each["outcome"] for path, each in self.listed().items()}

    def send(self, path, **fields):
        form = {"file": SimpleUploadedFile("x", self.files[path]), "card_file": self.listed()[path]["id"], **fields}
        return self.client.post("/api/v1/uploads", form)

    def send_all(self):
        return [self.send(path).status_code for path in self.listed(outcome="unsent")]


@pytest.fixture
def importer(client_of, drone):
    return lambda files, **choices: Importer(client_of(drone), files, **choices)


def analyse_all(*detections):
    for upload in iter(queue.claim, None):
        record(upload, analysis_of(upload, *detections))


def test_side_files_are_skipped_and_whatever_might_be_imagery_is_sent(importer):
    expected = {
        "DCIM/a.JPG": "unsent",
        "DCIM/a.DNG": "skipped",
        "DCIM/._a.JPG": "skipped",
        "DCIM/lone.DNG": "unsent",
        "DCIM/no extension": "unsent",
        "DCIM/v.MP4": "unsent",
        "DCIM/v.srt": "unsent",
        "DCIM/v.LRF": "skipped",
        "DCIM/lone.SRT": "skipped",
        "DCIM/PPKRAW.bin": "skipped",
        "MISC/THM/100/a.jpg": "skipped",
        ".Trashes/b.jpg": "skipped",
    }
    card = importer(dict.fromkeys(expected, b"x"))
    assert card.outcomes() == expected
    assert next(iter(card.listed())) == "DCIM/v.srt"
    assert all(each["reason"] for each in card.listed(outcome="skipped").values())


def test_every_file_ends_accounted_for(importer, settings):
    settings.MAX_STILL_BYTES = 5000
    same = jpeg()
    files = {"1.jpg": same, "2.jpg": same, "3.jpg": jpeg(), "4.jpg": jpeg(), "5.jpg": b"text", "6.jpg": b""}
    card = importer(files | {"7.jpg": bytes(6000)})
    card.send("3.jpg", lat=39.2, lon=-8.4)
    assert card.send_all() == [202, 202, 202, 422]
    assert not card.summary()["finished"]

    for name in ("3.jpg", "1.jpg"):
        record(upload := queue.claim(), analysis_of(upload, *([seen(ground())] if name == "3.jpg" else [])))
    failures.fail(queue.claim(), "It is truncated.")

    listed = list(card.listed().values())
    assert [each["outcome"] for each in listed] == ["no position", "duplicate", "analysed", *["unreadable"] * 4]
    assert [each["verdict"] for each in listed[:4]] == ["clear", "clear", "alert", None]
    for each, cause in zip(listed[3:], ["truncated", "not a picture", "empty", "over the limit"], strict=True):
        assert cause in each["reason"]
    assert (card.summary()["finished"], card.summary()["alerts"], card.summary()["counts"]["unreadable"]) == (
        True,
        1,
        4,
    )


def test_an_import_resumes_and_a_file_sent_twice_is_not_its_own_duplicate(importer):
    card = importer({"a.jpg": jpeg(), "b.jpg": jpeg()})
    assert card.send("a.jpg").json() == card.send("a.jpg").json()
    path = f"/api/v1/cards/{card.id}/files/{card.listed()['b.jpg']['id']}/unreadable"
    card.client.post(path, {"reason": "Input/output error"}, "application/json")
    analyse_all()
    assert card.outcomes() == {"a.jpg": "no position", "b.jpg": "unreadable"}

    assert card.open()["id"] == card.id
    assert card.outcomes() == {"a.jpg": "no position", "b.jpg": "unsent"}


def test_a_card_that_was_not_wiped_is_not_analysed_again(importer):
    old = {"a.jpg": jpeg()}
    importer(old).send_all()
    (card := importer(old | {"b.jpg": jpeg()})).send_all()
    analyse_all()
    assert (card.outcomes(), Upload.objects.count()) == ({"a.jpg": "duplicate", "b.jpg": "no position"}, 2)


def test_a_video_waits_for_its_telemetry(importer):
    card = importer({"v.MP4": MP4_HEAD, "v.SRT": b"1"})
    assert card.send("v.MP4").status_code == 409
    assert card.send_all() == [202, 202]
    assert card.outcomes() == {"v.SRT": "telemetry", "v.MP4": "waiting"}
    assert queue.claim().sidecar.file.read() == b"1"
    assert queue.claim() is None


def test_an_archive_never_merges_with_the_present_and_the_same_file_may_be_both(importer):
    files = {"a.jpg": jpeg()}
    for archive in (True, False):
        importer(files, archive=archive).send_all()
        analyse_all(seen(ground()))
    assert list(Incident.objects.order_by("id").values_list("realm", flat=True)) == ["archive", "current"]


def test_live_frames_go_before_an_import_which_does_not_make_the_drone_look_awake(importer, drone):
    (card := importer({f"{n}.jpg": jpeg() for n in range(3)})).send_all()
    live, promoted = queued(drone), card.send("2.jpg", priority="live").json()["id"]
    assert {str(queue.claim().id) for _ in range(2)} == {str(live.id), promoted}

    analyse_all()
    drone.refresh_from_db()
    assert drone.last_frame_at is None


def test_fire_on_a_card_with_no_time_or_place_never_hides_in_an_claimed_incident(importer, drone, operator):
    report(drone, seen(ground()), captured_at=None)
    actions.claim(Incident.objects.get(), operator)
    importer({"a.jpg": jpeg(), "b.jpg": jpeg()}).send_all()
    analyse_all(seen())
    assert list(Incident.objects.order_by("id").values_list("status", "sighting_count")) == [
        ("claimed", 1),
        ("new", 2),
    ]


def test_a_picture_that_could_not_be_judged_is_not_accounted_as_plainly_clear(importer):
    (card := importer({"a.jpg": jpeg()})).send_all()
    upload = queue.claim()
    record(upload, analysis_of(upload, unseen="too dark"))
    assert (card.listed()["a.jpg"]["reason"], card.summary()["unseen"]) == ("Could not see: too dark", 1)


def test_a_picture_sent_to_review_is_counted_beside_the_alerts(importer):
    (card := importer({"a.jpg": jpeg()})).send_all()
    upload = queue.claim()
    record(upload, analysis_of(upload, seen(weak=True)))
    assert (card.summary()["alerts"], card.summary()["unsure"]) == (0, 1)


def test_a_video_goes_again_once_its_telemetry_can_be_read(importer):
    card = importer({"v.MP4": MP4_HEAD, "v.SRT": b"1"})
    path = f"/api/v1/cards/{card.id}/files/{card.listed()['v.SRT']['id']}/unreadable"
    card.client.post(path, {"reason": "Input/output error"}, "application/json")
    card.send_all()
    card.open()
    card.send_all()
    assert [bool(upload.sidecar) for upload in iter(queue.claim, None)] == [False, True]


def test_a_preview_is_sent_when_it_is_all_that_is_left(importer):
    assert importer({"v.MP4": b"", "v.LRF": MP4_HEAD}).outcomes() == {"v.LRF": "unsent", "v.MP4": "unreadable"}


def test_a_drone_cannot_touch_anothers_card(importer, client_of, other_drone):
    card = importer({"a.jpg": jpeg()})
    entry, other = card.listed()["a.jpg"]["id"], client_of(other_drone)
    assert other.get(f"/api/v1/cards/{card.id}/files").status_code == 404
    form = {"file": SimpleUploadedFile("a.jpg", jpeg()), "card_file": entry}
    assert other.post("/api/v1/uploads", form).status_code == 422


def test_pauses_divide_frames_into_flights_in_whatever_order_they_come(drone):
    for minute in (0, 16, 60, 8, 61):
        report(drone, at_s=60 * minute)
    flights = Flight.objects.order_by("started_at")
    assert [(f.started_at - NOON, f.ended_at - NOON, f.uploads.count()) for f in flights] == [
        (timedelta(0), timedelta(minutes=16), 3),
        (timedelta(minutes=60), timedelta(minutes=61), 2),
    ]
