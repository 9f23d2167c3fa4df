import shutil
import socket
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from inference.serving.package import SHIPPED_PACKAGES
from monitor.maps.models import ElevationModel, OfflineMap
from monitor.operations.doctor import machine
from tests.apps.base_maps import PICTURES, PLACE, add_map, add_terrain
from tests.history.map_files import cone
from tests.operations.sites import new_site, site_on_servers

HERE, ELSEWHERE = "--at={},{}".format(*PLACE), "--at=-33.9,151.2"


@pytest.fixture
def doctor(db, monkeypatch):
    """Without loading the models, which takes seconds and has tests of its own."""
    monkeypatch.setattr(machine, "models", lambda: iter([]))

    def run(*arguments):
        printed, status = StringIO(), 0
        try:
            call_command("doctor", *arguments, stdout=printed)
        except SystemExit as ending:
            status = ending.code
        return status, " ".join(printed.getvalue().split())

    return run


@pytest.fixture
def _maps(chief, tmp_path):
    add_map(chief, PICTURES)
    add_terrain(chief, cone(tmp_path / "hill.tif", *PLACE))


def test_a_new_site_on_postgresql_and_redis_works_but_is_not_ready_to_go_offline(tmp_path):
    with site_on_servers(tmp_path) as site:
        printed = " ".join(site.run("doctor").split())
    for expected in ("load and run on CPU", "Redis passes messages", "PostgreSQL answers", "No worker or scheduler"):
        assert expected in printed
    assert printed.endswith("It works, but is not ready to go offline.")


def test_each_broken_part_is_named_with_its_fix_and_no_password(tmp_path):
    package = shutil.copytree(next(SHIPPED_PACKAGES.glob("*/card.json")).parent, tmp_path / "models/own")
    (package / "model.onnx").write_bytes(b"cut off")
    with socket.socket() as deaf:  # ours, and not listening
        deaf.bind(("127.0.0.1", 0))
        site = new_site(
            tmp_path,
            EMBERWATCH_MODELS_DIR=str(package.parent),
            REDIS_URL=f"redis://:hunter2@127.0.0.1:{deaf.getsockname()[1]}/0",
        )
        (tmp_path / "data").mkdir()
        (tmp_path / "data/emberwatch.sqlite3").write_text("not a database" * 100)
        done = site.attempt("doctor")
    lines = done.stdout.splitlines()
    failed = {line.split()[1]: lines[index + 1].split()[0] for index, line in enumerate(lines) if line[:6] == "failed"}
    assert (done.returncode, failed) == (1, dict.fromkeys(["models", "broker", "database"], "Fix:"))
    assert "hunter2" not in done.stdout + done.stderr


def test_models_that_are_whole_but_do_not_load_fail(db, settings):
    settings.OPENVINO_DEVICE = "NO_SUCH_DEVICE"
    assert [(each.grade, "EMBERWATCH_DEVICE" in each.fix) for each in machine.models()] == [("failed", True)]


def test_offline_needs_terrain_and_a_map(doctor):
    assert doctor()[0] == 0
    status, printed = doctor("--offline")
    assert (status, printed.count("not offline")) == (1, 2)


@pytest.mark.usefixtures("_maps")
def test_they_must_cover_the_place(doctor):
    status, printed = doctor("--offline", HERE)
    assert (status, "Ready to go offline" in printed) == (0, True)
    status, printed = doctor("--offline", HERE, ELSEWHERE)
    assert (status, printed.count("covers -33.9,151.2")) == (1, 2)


@pytest.mark.usefixtures("_maps")
@pytest.mark.parametrize(("model", "subject"), [(ElevationModel, "terrain"), (OfflineMap, "base map")])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:150])])
def test_a_lost_or_cut_off_file_fails(doctor, model, subject, harm):
    harm(Path(model.objects.get().file.path))
    status, printed = doctor()
    assert (status, f"failed {subject}" in printed) == (1, True)


@pytest.mark.parametrize("text", ["39.2", "91,0", "nan,0", "39,2,-8,4"])
def test_a_place_that_is_not_one_is_refused(doctor, text):
    with pytest.raises(CommandError, match="not a latitude and longitude"):
        doctor(f"--at={text}")
