import gzip
import json
import shutil
import sqlite3
from contextlib import closing, nullcontext
from types import SimpleNamespace

import pytest

from inference.serving.package import sha256_of
from monitor.operations.backup.manifest import BackupError, Manifest
from monitor.operations.backup.restoring import check_room
from tests.apps.scenes import jpeg
from tests.operations.sites import new_site, refusal, rows_of, shell, site_on_servers
from tests.site import next_event

RESTORE_CHANGES = ("live.Event", "dispatch.Cursor")


def files_of(site):
    data = site.folder / "data"
    return {
        str(path.relative_to(data)): str(path.readlink()) if path.is_symlink() else path.is_file() and path.read_bytes()
        for part in ("media", "lab")
        for path in (data / part).rglob("*")
    }


def assert_same_rows(restored, original):
    *events, reload = restored["live.Event"]
    assert (events[: len(original["live.Event"])], reload["type"]) == (original["live.Event"], "reload")
    for label in original.keys() - RESTORE_CHANGES:
        assert restored[label] == original[label], label


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stopped site, with what it holds and a backup of it."""
    site = new_site(tmp_path_factory.mktemp("original"))
    site.token = site.run("add_user", "watcher").split()[-1]
    site.rows = json.loads(shell(site, "fill(); show()"))
    lab = site.folder / "data/lab"
    (lab / "models/1").mkdir(parents=True)
    (lab / "datasets/1").mkdir(parents=True)
    (lab / "models/1/weights").write_bytes(b"weights")
    (lab / "latest").symlink_to("models/1")
    site.backup = site.folder / "backup"
    site.run("backup", site.backup)
    return site


def test_a_new_site_is_restored_to_the_same_rows_and_files(original, tmp_path):
    (site := new_site(tmp_path)).run("restore", original.backup)
    assert_same_rows(rows_of(site), original.rows)
    assert files_of(site) == files_of(original)


@pytest.mark.heavy
def test_a_site_moves_from_sqlite_to_postgresql_and_back(original, tmp_path):
    with site_on_servers(tmp_path / "server") as server:
        data = server.folder / "data"  # the same folder, as when only DATABASE_URL changes, less a part
        shutil.copytree(
            original.folder / "data", data, symlinks=True, ignore=shutil.ignore_patterns("lab", "secret_key")
        )
        server.run("restore", original.backup)
        assert_same_rows(rows_of(server), original.rows)
        assert files_of(server) == files_of(original)
        assert (server.folder / "data/secret_key").read_text() == (original.folder / "data/secret_key").read_text()
        server.run("backup", tmp_path / "second")

        with server.running():  # every table that a frame touches must give out new ids
            assert server.result(server.upload(jpeg()))["status"] == "done"
            assert server.result(original.rows["ingest.Upload"][0]["id"].split("'")[1])["status"] == "done"
            assert server.request("GET", "frames/1/picture", original.token).status_code == 200
            assert [drone["id"] for drone in server.get("status")["drones"] if drone["name"] == "Kestrel"] == [8]
            elsewhere = new_site(tmp_path / "elsewhere", DATABASE_URL=server.environment["DATABASE_URL"])
            assert "Stop every process first" in refusal(elsewhere, "restore", original.backup, "--replace")

    laptop = new_site(tmp_path / "laptop")
    laptop.run("restore", tmp_path / "second")
    assert_same_rows(rows_of(laptop), original.rows)


@pytest.mark.heavy
def test_a_running_site_is_backed_up_and_its_consoles_are_told_of_the_restore(original, tmp_path):
    site = new_site(tmp_path)
    site.run("restore", original.backup)
    with site.running():
        kept = site.result(site.upload(picture := jpeg()))["id"]
        assert site.operator
        site.run("backup", tmp_path / "backup")
        site.result(lost := site.upload(jpeg()))
        site.request("POST", "incidents/2/claim").raise_for_status()
        seen_by_console = site.get("status")["seq"]
        assert "Stop it first" in refusal(site, "restore", tmp_path / "backup", "--replace")
        site.stop()

    assert "add --replace" in refusal(site, "restore", tmp_path / "backup")
    assert "were moved to" in site.run("restore", tmp_path / "backup", "--replace")
    assert [path.stem for path in (tmp_path / "data/replaced").rglob("*.jp*g")] == [lost]

    with site.running():
        assert site.request("GET", f"uploads/{kept}/file").content == picture
        assert site.request("GET", f"uploads/{lost}").status_code == 404
        for _ in range(2):  # the new log is now longer than the one that the console saw
            site.request("POST", "incidents/2/notes", json={"text": "a"}).raise_for_status()
        with site.socket(after=seen_by_console) as socket:
            assert [next_event(socket)["type"] for _ in range(3)] == ["reload", "incident.noted", "incident.noted"]
    with closing(sqlite3.connect(tmp_path / "data/emberwatch.sqlite3")) as database:
        assert database.execute("SELECT seq FROM dispatch_cursor").fetchone()[0] > seen_by_console


@pytest.mark.parametrize("deployment", ["sqlite", "postgresql"])
def test_a_backup_is_of_one_moment_and_holds_up_no_writer(deployment, tmp_path):
    code = """
from threading import Thread
from django.db import connections
from monitor.operations.backup.rows import one_moment
def write():
    Drone.objects.create(name="late")
    connections.close_all()
with one_moment():
    before = Drone.objects.count()
    (writer := Thread(target=write)).start()
    writer.join()
    print(before, Drone.objects.count())
print(Drone.objects.count())
"""
    with site_on_servers(tmp_path) if deployment == "postgresql" else nullcontext(new_site(tmp_path)) as site:
        site.add_drone("early")
        assert shell(site, f"exec({code!r}, globals() | locals())").split() == ["1", "1", "2"]


def test_a_backup_of_an_earlier_version_is_brought_up_to_date(original, tmp_path):
    old = new_site(tmp_path / "old")
    shutil.copytree(original.folder / "data", old.folder / "data", symlinks=True)
    old.run("migrate", "history", "zero", "--skip-checks")
    old.run("backup", tmp_path / "backup")
    with site_on_servers(tmp_path / "new") as new:
        new.add_drone("replaced")
        new.run("restore", tmp_path / "backup", "--replace")
        rows = rows_of(new)
    assert [tally["frames"] for tally in rows["history.Tally"]] == [2]
    assert rows["fleet.Drone"] == original.rows["fleet.Drone"]


def test_a_damaged_backup_changes_nothing(original, tmp_path):
    copy = shutil.copytree(original.backup, tmp_path / "copy")
    manifest, files = json.loads((copy / "manifest.json").read_text()), files_of(original)

    def refused(**changes):
        (copy / "manifest.json").write_text(json.dumps(manifest | changes))
        return refusal(original, "restore", copy, "--replace")

    assert "Upgrade first" in refused(migrations=[["fleet", "0099_later"]])
    assert "outside the data folder" in refused(contents={"folders": ["../beside"]})
    with gzip.open(copy / "rows.jsonl.gz", "at") as rows:  # found only once the tables have been dropped
        rows.write(json.dumps(["dispatch.Cursor", {"id": 9, "seq": None}]) + "\n")
    assert "refused a row of dispatch.Cursor" in refused(rows_sha256=sha256_of(copy / "rows.jsonl.gz"))
    assert "rows.jsonl.gz is missing or has changed" in refused()
    shutil.copy(original.backup / "rows.jsonl.gz", copy)
    (copy / "files/lab/models/1/weights").write_bytes(b"weighTs")
    assert "weights is missing or has changed" in refused()
    (copy / "manifest.json").unlink()
    assert "not a finished backup" in refusal(original, "restore", copy, "--replace")
    assert (rows_of(original), files_of(original)) == (original.rows, files)


def test_a_backup_overwrites_nothing_and_never_passes_off_an_empty_site(original, tmp_path):
    assert "is not empty" in refusal(original, "backup", original.backup)
    assert "outside the data folder" in refusal(original, "backup", original.folder / "data/backup")
    assert "nothing to back up" in refusal(new_site(tmp_path), "backup", tmp_path / "backup")


def test_unchanged_files_are_shared_with_an_earlier_backup_unless_its_copy_is_bad(original, tmp_path):
    earlier = shutil.copytree(original.backup, tmp_path / "earlier")
    (earlier / "files/lab/models/1/weights").write_bytes(b"weighTs")
    original.run("backup", later := tmp_path / "later", "--link-to", earlier)
    assert [path.stat().st_nlink for path in (later / "files/media").rglob("*.jp*g")] == [2, 2, 2]
    assert (later / "files/lab/models/1/weights").read_bytes() == b"weights"


def test_pictures_on_another_disk_are_followed_and_missed(original, tmp_path):
    site, disk = new_site(tmp_path), tmp_path / "disk"
    data = shutil.copytree(original.folder / "data", tmp_path / "data", symlinks=True)
    (data / "media").rename(disk)
    (data / "media").symlink_to(disk)
    (lost := next(disk.rglob("*.jp*g"))).unlink()
    assert f"not backed up: 1, such as {lost.relative_to(disk)}" in site.attempt("backup", tmp_path / "a").stderr
    assert len(list((tmp_path / "a/files/media").rglob("*.jp*g"))) == 2
    disk.rename(tmp_path / "unmounted")
    assert "Is its disk mounted?" in refusal(site, "backup", tmp_path / "b")


def test_a_backup_that_does_not_fit_is_refused(original, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(BackupError, match="GB free"):
        check_room(Manifest.read(original.backup).contents, original.backup, set())
