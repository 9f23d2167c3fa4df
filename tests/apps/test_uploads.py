import shutil
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from monitor.ingest import failures, queue
from monitor.ingest.fields import UploadFields
from monitor.ingest.jobs import still_job, survey_job
from monitor.ingest.models import Upload
from monitor.ingest.recording import record
from monitor.system.storage import StorageUnavailableError
from tests.apps.scenes import analysis_of, jpeg, queued, report


@pytest.fixture
def send(client_of, drone):
    own_client = client_of(drone)

    def send(content, client=own_client, name="a.jpg", **fields):
        return client.post("/api/v1/uploads", {"file": SimpleUploadedFile(name, content), **fields})

    return send


def test_an_accepted_file_is_stored_whole_and_is_not_yet_called_clear(send, client_of, drone):
    response = send(content := jpeg(), name="../no extension", lat="39.2", lon=" -8.4 ", yaw="")
    status = client_of(drone).get(f"/api/v1/uploads/{response.json()['id']}").json()

    assert response.status_code == 202
    assert (status["status"], status["alert"], status["error"]) == ("queued", None, None)
    upload = Upload.objects.get()
    assert (upload.file.read(), upload.form) == (content, {"lat": 39.2, "lon": -8.4})


def test_only_the_same_sender_bytes_and_fields_get_the_same_id(send, client_of, other_drone):
    content = jpeg()
    first, again = (send(content, lat=1, lon=2).json()["id"] for _ in range(2))
    others = [
        send(content, lat=1, lon=3),
        send(jpeg(), lat=1, lon=2),
        send(content, client_of(other_drone), lat=1, lon=2),
    ]

    assert first == again
    assert len({first, *(response.json()["id"] for response in others)}) == 4


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (b"", {}, "empty"),
        (b"%PDF-1.7 and so on", {}, "not a picture"),
        (jpeg()[:30], {}, "truncated"),
        (jpeg(), {"lat": 91, "lon": 0}, "lat: Input should be less than or equal to 90"),
        (jpeg(), {"lat": "nan", "lon": 0}, "lat: "),
        (jpeg(), {"lat": "39,2", "lon": 0}, "lat: Input should be a valid number"),
        (jpeg(), {"lat": 39}, "lat and lon must be given together"),
        (jpeg(), {"captured_at": "01/02/2024"}, "captured_at: "),
        (jpeg(), {"modality": "lidar"}, "modality: "),
        (jpeg(), {"flight": "a\0b"}, "flight: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(send, content, fields, cause):
    response = send(content, **fields)
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert not Upload.objects.exists()


def test_a_missing_file_and_a_second_file_are_refused(client_of, drone):
    two = [SimpleUploadedFile(name, jpeg()) for name in "ab"]
    assert "file: Field required" in client_of(drone).post("/api/v1/uploads", {"lat": 1, "lon": 1}).json()["detail"]
    assert "one file" in client_of(drone).post("/api/v1/uploads", {"file": two}).json()["detail"]


def test_limits_are_stated_when_they_are_passed(send, settings):
    settings.MAX_STILL_PIXELS = 10**6
    assert "limit of 1 megapixels" in send(jpeg((1200, 1000))).json()["detail"]
    settings.MAX_STILL_BYTES = 100
    assert send(jpeg()).status_code == 413


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(sorted(UploadFields.model_fields)), st.text() | st.floats(), max_size=3))
def test_no_form_causes_a_server_error(send, fields):
    assert send(jpeg(), **fields).status_code in (202, 422)


def test_a_flight_remembers_its_mode(drone):
    uploads = [queued(drone, flight="night", mode="mop-up"), queued(drone, flight="night"), queued(drone, flight="day")]
    assert [upload.mop_up for upload in uploads] == [True, True, False]


def test_a_frame_that_could_not_be_judged_says_so(client_of, drone, operator):
    frame = report(drone, unseen="too dark")
    assert client_of(drone).get(f"/api/v1/uploads/{frame.upload_id}").json()["could_not_see"] == "too dark"
    assert client_of(operator).get("/api/v1/status").json()["drones"][0]["could_not_see"] == "too dark"


def test_the_console_gets_an_upright_picture(client_of, drone, operator):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (800, 400), "green").save(sideways := BytesIO(), "JPEG", exif=exif)
    queued(drone, sideways.getvalue())
    frame = record(upload := queue.claim(), analysis_of(upload))

    for query, size_wh in (("", (400, 800)), ("?thumbnail=true", (160, 320))):
        picture = client_of(operator).get(f"/api/v1/frames/{frame.id}/picture{query}")
        assert Image.open(BytesIO(picture.content)).size == size_wh


def test_sending_a_failed_upload_again_restores_its_file_and_retries_it(send):
    send(content := jpeg())
    (upload := queue.claim()).file.storage.delete(upload.file.name)
    failures.fail(upload, "The file is missing")
    send(content)
    assert queue.claim().file.read() == content


def test_a_run_of_failures_shows_in_the_status_until_a_file_gets_through(client_of, drone, operator):
    for _ in range(3):
        queued(drone)
        failures.fail(queue.claim(), "No luck")
    assert client_of(operator).get("/api/v1/status").json()["queue"]["failing"]
    report(drone)
    assert not client_of(operator).get("/api/v1/status").json()["queue"]["failing"]


def test_a_full_disk_refuses_new_files_while_there_is_still_room_for_results(send, monkeypatch):
    send(jpeg())
    disk = shutil.disk_usage(".")._replace(total=10**10, free=5 * 10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    assert [send(jpeg(), priority=priority).status_code for priority in ("bulk", "live")] == [507, 202]
    disk = disk._replace(free=10**6)
    response = send(jpeg())

    assert (response.status_code, "disk is full" in response.json()["detail"]) == (507, True)
    accepted = queue.claim()
    assert record(accepted, analysis_of(accepted))


def test_a_malformed_form_is_named(client_of, drone):
    response = client_of(drone).generic("POST", "/api/v1/uploads", b"x", "multipart/form-data")
    assert (response.status_code, "boundary" in response.json()["detail"]) == (400, True)


def test_while_the_disk_for_pictures_is_unmounted_none_is_taken_for_lost(client_of, drone, settings, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    (media := tmp_path / "media").symlink_to(disk)
    settings.MEDIA_ROOT = media
    waiting = queued(drone)
    disk.rename(tmp_path / "unmounted")

    for job in (still_job, survey_job):
        with pytest.raises(StorageUnavailableError, match="mounted"):
            job(Upload.objects.get(id=waiting.id))
    assert client_of(drone).post("/api/v1/uploads", {"file": SimpleUploadedFile("a.jpg", jpeg())}).status_code == 503
