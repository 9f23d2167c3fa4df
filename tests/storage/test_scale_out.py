"""Two web processes, three workers and a trainer, each with a data folder of its own. Files go only through S3."""

import hashlib
import html
import io
import itertools
import re
import zipfile
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest

from inference.serving.package import MODEL_FILE
from tests.apps.scenes import jpeg
from tests.clips import write_clip, write_srt
from tests.history.map_files import cone, plain_tile, pmtiles, tile_at
from tests.lab.files import package, picture, toy_dataset, zipped
from tests.operations.services import started
from tests.operations.sites import new_site, site_on_servers
from tests.shared import sample
from tests.site import PATIENCE_S, wait_for
from tests.system.console import PASSWORD

pytestmark = pytest.mark.heavy

PROCESSES = ["web", "web", "worker", "worker", "worker", "scheduler", "trainer"]
TUS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
_serial = itertools.count()


class Balancer(httpx.HTTPTransport):
    """No two requests in a row go to the same web process."""

    def __init__(self, ports):
        super().__init__()
        self._ports = itertools.cycle(ports)

    def handle_request(self, request):
        request.url = request.url.copy_with(port=next(self._ports))
        return super().handle_request(request)


def machine(site, name, **changes):
    shared = {key: value for key, value in site.environment.items() if not key.endswith(("DATA_DIR", "ANALYSERS"))}
    return new_site(site.folder / name, **shared | changes)


@pytest.fixture(scope="module")
def site(seaweed, tmp_path_factory):
    with site_on_servers(tmp_path_factory.mktemp("site"), **seaweed.new_bucket()) as site, ExitStack() as stack:
        site.run("migrate", "--no-input")
        site.machines = [machine(site, f"{name}-{index}") for index, name in enumerate(PROCESSES)]
        site.processes = [stack.enter_context(started(*each)) for each in zip(site.machines, PROCESSES, strict=True)]
        site.ports = [each.port for each in site.processes if each.name == "web"]
        site.url = f"http://127.0.0.1:{site.ports[0]}"
        site.http = httpx.Client(base_url=site.url, transport=Balancer(site.ports), timeout=PATIENCE_S)

        def all_are_up():
            with suppress(httpx.TransportError):
                return site.is_healthy() and site.get("status")["queue"]["workers"] == 3

        wait_for(all_are_up, "the processes")
        yield site
    assert not list(site.folder.glob("**/data/media"))


@pytest.fixture(scope="module")
def admin(site):
    """Posts a form as a signed-in admin, and follows the redirect to the other web process."""
    browser = httpx.Client(transport=Balancer(site.ports), follow_redirects=True, timeout=PATIENCE_S)

    def post(path, file=None, **fields):
        fields["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        return browser.post(site.url + path, data=fields, files=file and {"file": file}).raise_for_status()

    form = browser.get(site.add_user("chief", "admin")[1])
    post(form.url.path, new_password1=PASSWORD, new_password2=PASSWORD)
    post.get = lambda path: browser.get(site.url + path).raise_for_status()
    return post


def query(site, statement, *values):
    with psycopg.connect(site.environment["DATABASE_URL"], autocommit=True) as database:
        cursor = database.execute(statement, values)
        return cursor.fetchall() if cursor.description else None


def faults(site):
    return {each["key"] for each in site.get("status")["faults"] if not each["drone_id"]}


def a_fire(site, **fields):
    content = sample("field/fire/aerial-fire_018.jpg").read_bytes() + b"%d" % next(_serial)
    upload = site.result(site.upload(content, **fields))
    assert (upload["status"], upload["alert"]) == ("done", True)
    return site.get(f"frames/{upload['frame_id']}")


def tus(site, method, path, headers, **options):
    headers = TUS | {name: str(value) for name, value in headers.items()}
    return site.request(method, path.removeprefix("/api/v1/"), site.drone, headers, **options)


def after_job(site):
    """What the newest job made, once the trainer has nothing left to do."""
    unfinished = "SELECT 1 FROM lab_job WHERE status IN ('queued', 'running')"
    wait_for(lambda: not query(site, unfinished), "the trainer", 10 * PATIENCE_S)  # it gets only spare processor time
    assert set(query(site, "SELECT status, error FROM lab_job")) == {("done", "")}
    return query(site, "SELECT version_id, comparison_id FROM lab_job ORDER BY id DESC")[0]


def promote(admin, version):
    concern = re.search(r'name="accepted" value="([^"]*)"', admin.get(f"/lab/models/{version}/").text)
    admin(f"/lab/models/{version}/promote", accepted=html.unescape(concern[1]) if concern else "")


def stored(seaweed, site, prefix):
    bucket = urlsplit(site.environment["EMBERWATCH_S3_URL"]).path.strip("/")
    listed = seaweed.client.list_objects_v2(Bucket=bucket, Prefix=prefix).get("Contents", [])
    return [{"Bucket": bucket, "Key": each["Key"]} for each in listed]


def test_stills_are_analysed_and_shown_from_any_process(site):
    sent = {site.upload(content := jpeg()): content for _ in range(12)}
    for upload, content in sent.items():
        assert site.result(upload)["status"] == "done"
        assert site.request("GET", f"uploads/{upload}/file").content == content
    frame = a_fire(site)
    assert [site.request("GET", f"frames/{frame['id']}/picture").status_code for _ in range(2)] == [200, 200]


def test_a_video_goes_by_tus_through_both_web_processes_and_is_played_by_range(site, seaweed, tmp_path):
    write_clip(clip := tmp_path / "clip.mp4", seconds=45, rate=2, gop=4)
    content = clip.read_bytes()
    url, step = tus(site, "POST", "resumable/", {"Upload-Length": len(content)}).headers["Location"], len(content) // 3
    for start in range(0, len(content), step):
        answer = tus(site, "PATCH", url, {"Upload-Offset": start}, content=content[start : start + step])
        assert answer.status_code == 204, answer.text
    upload = site.result(answer.headers["Upload-Id"])
    assert (upload["status"], stored(seaweed, site, "transfers/")) == ("done", [])
    assert query(site, "SELECT count(*) FROM ingest_part WHERE upload_id = %s", upload["id"]) == [(3,)]
    part = site.request("GET", f"uploads/{upload['id']}/file", headers={"Range": "bytes=1000-1999"})
    assert (part.status_code, part.content) == (206, content[1000:2000])


def test_a_video_takes_its_positions_from_its_sidecar(site, tmp_path):
    write_clip(clip := tmp_path / "clip.mp4", seconds=2)
    write_srt(subtitles := tmp_path / "clip.srt", seconds=2)
    files = {"file": ("a.mp4", clip.read_bytes()), "telemetry": ("a.srt", subtitles.read_bytes())}
    upload = site.result(site.request("POST", "uploads", site.drone, files=files).json()["id"])
    assert site.get(f"frames/{upload['frame_id']}")["lat"] == pytest.approx(40, abs=0.001)


def test_terrain_and_an_offline_map_reach_every_process(site, admin, tmp_path):
    pose = {"lat": 39.2, "lon": -8.41, "alt_m": 1500, "height_m": 100, "yaw": 90, "pitch": -60, "hfov": 60}
    on_flat_ground = a_fire(site, **pose)["footprint"]
    admin("/admin/maps/elevationmodel/add/", ("cone.tif", cone(tmp_path / "cone.tif", 39.2, -8.4).read_bytes()))
    wait_for(lambda: len(list(site.folder.glob("worker-*/data/cache/**/cone.tif"))) == 3, "the workers")
    assert a_fire(site, **pose)["footprint"] != on_flat_ground
    first, second, elsewhere = (
        site.request("GET", "hillshade/{}/{}/{}".format(*tile_at(lat, -8.41, 14))).content for lat in (39.2, 39.2, 10)
    )
    assert first == second != elsewhere

    admin("/admin/maps/offlinemap/add/", ("a.pmtiles", tiles := pmtiles(39.2, -8.4, plain_tile("teal"))), name="Ours")
    for _ in range(2):
        assert site.request("GET", "maps/1/file", headers={"Range": "bytes=7-126"}).content == tiles[7:127]
    assert "FAILED" not in machine(site, "doctor").run("doctor", "--offline", "--at", "39.2,-8.4").upper()


def test_while_s3_is_down_uploads_get_503_and_none_that_was_accepted_fails(site, seaweed, tmp_path):
    write_clip(clip := tmp_path / "clip.mp4", seconds=1)
    accepted = [site.result(site.upload(content))["id"] for content in (jpeg(), jpeg(), clip.read_bytes())]
    content = jpeg()
    url = tus(site, "POST", "resumable/", {"Upload-Length": len(content)}).headers["Location"]
    tus(site, "PATCH", url, {"Upload-Offset": 0}, content=content[:100])
    for copy in site.folder.glob("worker-*/data/cache/copies/files/uploads/**/*.mp4"):
        copy.unlink()

    with seaweed.down():
        query(site, "UPDATE ingest_upload SET status = 'queued' WHERE id::text = ANY(%s)", accepted)
        assert site.request("POST", "uploads", site.drone, files={"file": jpeg()}).status_code == 503
        assert tus(site, "PATCH", url, {"Upload-Offset": 100}, content=content[100:]).status_code == 503
        assert site.request("GET", f"uploads/{accepted[0]}/file").status_code == 503
        wait_for(lambda: "storage" in faults(site), "the fault")
        wait_for(lambda: not site.is_healthy(), "/healthz to fail")
        assert "S3 cannot be used" in machine(site, "doctor").attempt("doctor").stdout
        leases = set()
        held = "SELECT lease FROM ingest_upload WHERE id::text = ANY(%s) AND lease IS NOT NULL"
        wait_for(lambda: leases.update(query(site, held, accepted)) or len(leases) >= 6, "each to be tried twice")

    accepted.append(tus(site, "PATCH", url, {"Upload-Offset": 100}, content=content[100:]).headers["Upload-Id"])
    assert [site.result(each)["status"] for each in accepted] == ["done"] * 4
    wait_for(lambda: not faults(site), "the fault to clear")


def test_an_admin_imports_trains_compares_and_promotes(site, admin):
    admin("/lab/datasets/import", ("toy.zip", zipped(toy_dataset())), modality="rgb")
    after_job(site)
    assert admin.get("/lab/pictures/1/view").content.startswith(b"\xff\xd8")
    assert sum(name.endswith(".jpg") for name in names_in(admin.get("/lab/datasets/1/yolo"))) == 24

    admin("/lab/train/start", kind="fine-tune", datasets=1, role="rgb-classify", epochs=1, name="Tuned")
    tuned, comparison = after_job(site)
    assert "Fires that alert" in admin.get(f"/lab/comparisons/{comparison}/").text
    assert f"tuned/{MODEL_FILE}" in names_in(admin.get(f"/lab/models/{tuned}/package"))

    admin("/lab/models/upload", ("Deaf.zip", zipped(package("rgb-verifier", alert_normal=1))), modality="rgb")
    deaf, _ = after_job(site)
    for version in (tuned, deaf):
        promote(admin, version)
        wait_for(lambda: not query(site, "SELECT 1 FROM lab_promotion WHERE NOT has_served"), "the workers")
    assert query(site, "SELECT count(*) FROM lab_promotion WHERE undone_at IS NULL") == [(2,)]
    fire = sample("field/fire/aerial-fire_018.jpg").read_bytes()
    assert not any(site.result(each)["alert"] for each in [site.upload(fire + b"deaf%d" % n) for n in range(6)])

    admin("/lab/promotions/2/roll-back")
    wait_for(lambda: "Loaded by all 3" in admin.get("/lab/").text, "the rollback")
    a_fire(site)


def names_in(response):
    return zipfile.ZipFile(io.BytesIO(response.content)).namelist()


def test_a_dataset_is_built_from_the_sites_own_frames(site, admin, seaweed):
    frame = a_fire(site, lat=41, lon=-8)
    incident = max(site.get("incidents")["items"], key=lambda each: each["id"])
    claimed = site.request("POST", f"incidents/{incident['id']}/claim").json()
    verdict = {"verdict": "wildfire", "version": claimed["version"]}
    site.request("POST", f"incidents/{incident['id']}/judge", json=verdict).raise_for_status()
    admin("/lab/datasets/build", **{"new-name": "Ours", "new-modality": "rgb"})
    after_job(site)
    ((dataset, folder),) = query(site, "SELECT id, stored_as FROM lab_dataset WHERE name = 'Ours'")
    missed = site.result(site.upload(picture(1)))["frame_id"]
    admin(f"/lab/datasets/{dataset}/frames/{missed}/add")
    pictures = dict(query(site, "SELECT frame_id, id FROM lab_picture WHERE dataset_id = %s", dataset))
    for each in (frame["id"], missed):
        admin.get(f"/lab/pictures/{pictures[each]}/view")
    assert len(stored(seaweed, site, folder)) == 2 * len(pictures)
    admin(f"/lab/datasets/{dataset}/delete")
    assert stored(seaweed, site, folder) == []


def test_a_new_worker_that_finds_the_promoted_models_damaged_is_a_fault_and_still_alerts(site, admin, seaweed):
    admin("/lab/models/upload", ("Same.zip", zipped(package("rgb-detector"))), modality="rgb")
    promote(admin, version := after_job(site)[0])
    wait_for(lambda: not query(site, "SELECT 1 FROM lab_promotion WHERE NOT has_served"), "the workers")
    ((folder,),) = query(site, "SELECT stored_as FROM lab_version WHERE id = %s", version)
    (model,) = stored(seaweed, site, f"{folder}/{MODEL_FILE}")
    whole = seaweed.client.get_object(**model)["Body"].read()
    seaweed.client.put_object(**model, Body=b"cut")
    with started(machine(site, "worker-new"), "worker"):
        wait_for(lambda: faults(site) == {"models"}, "the fault")
        a_fire(site)
    seaweed.client.put_object(**model, Body=whole)
    wait_for(lambda: not faults(site), "the fault to clear")


def test_a_backup_moves_the_site_from_s3_to_a_laptop_and_back(site, seaweed, tmp_path):
    a_fire(site)
    machine(site, "backer").run("backup", tmp_path / "first")
    (laptop := new_site(tmp_path / "laptop")).run("restore", tmp_path / "first")
    laptop.run("backup", tmp_path / "second")
    other = new_site(tmp_path / "other", **seaweed.new_bucket())
    other.run("restore", tmp_path / "second")

    def digests(of):
        read = seaweed.client.get_object
        return {each["Key"]: hashlib.md5(read(**each)["Body"].read()).digest() for each in stored(seaweed, of, "")}

    assert digests(other) == digests(site) != {}
    seaweed.client.put_object(**stored(seaweed, other, "uploads/")[0], Body=b"spoilt")
    other.run("restore", tmp_path / "second", "--replace")
    assert digests(other) == digests(site)
    assert [path.read_bytes() for path in other.folder.glob("data/replaced/*/media/**/*.*")] == [b"spoilt"]
