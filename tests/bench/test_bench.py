import json
import os
import subprocess
import sys

import psutil
import pytest
from django.core.management import CommandError, call_command

from monitor.bench import running
from monitor.bench.errors import expect
from monitor.bench.features import FEATURES
from monitor.bench.inputs import frames
from monitor.bench.site import Site
from monitor.bench.stopwatch import Row, Timing, once
from monitor.lab.management import train_extra

BUSY = "import time\nwhile time.process_time() < 0.3: pass"


def test_growth_is_cpu_time_for_a_unit_of_work_and_a_wrong_answer_has_no_time(monkeypatch):
    def quadratic(rig):
        timing = Timing(size := rig.size(3), wall_s=1, cpu_s=size**2)
        yield Row("Work", "frames", timing)
        yield Row("History", "stored", timing, is_size_work=False)

    def wrong_when_large(rig):
        yield Row("Count", "frames", Timing(1, 1, 1))
        expect("Frames", rig.size(1), 2)

    monkeypatch.setattr(running, "FEATURES", {"wrong": wrong_when_large, "quadratic": quadratic, "unasked": None})
    results = running.run(["quadratic", "wrong"], 2, print)
    rows = [(row.name, row.small.size, row.large.size, row.growth) for row in results.rows]
    assert rows == [("Work", 6, 60, 10), ("History", 6, 60, 100)]
    assert results.failed == {"wrong": "Frames: expected 2, and got 20"}


def test_the_cpu_time_of_a_command_is_counted():
    with once(1) as timing:
        subprocess.run([sys.executable, "-c", BUSY], check=True)
    assert timing.cpu_s >= 0.25


def test_a_models_wrong_verdict_fails_the_feature(monkeypatch):
    drawn = frames.view
    monkeypatch.setattr(frames, "view", lambda is_burning: drawn(False))
    results = running.run(["detect"], 0.1, print)
    assert results.rows == []
    assert results.failed["detect"].startswith("Which frames alert")


def test_training_says_that_it_needs_the_extra(monkeypatch):
    monkeypatch.setattr(train_extra, "has_train_extra", lambda: False)
    results = running.run(["training"], 0.1, print)
    assert "needs the train extra" in results.skipped["training"]
    assert (results.rows, results.failed) == ([], {})


def test_the_site_inherits_no_address_of_the_users(monkeypatch, tmp_path):
    for name in ("DATABASE_URL", "REDIS_URL", "CELERY_BROKER_URL", "EMBERWATCH_S3_URL", "AWS_PROFILE", "HTTP_PROXY"):
        monkeypatch.setenv(name, "the user's")
    monkeypatch.setenv("EMBERWATCH_DATA_DIR", "the user's")
    assert "the user's" not in Site(tmp_path).environment.values()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["rgb-detector"], "bench_models"), (["--scale", "0"], "from 0.1 to 10"), (["--scale", "nan"], "from 0.1 to 10")],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("bench", *arguments)


@pytest.mark.heavy
def test_every_feature_is_timed_and_nothing_is_touched_or_left(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    users = {"EMBERWATCH_DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": f"sqlite:///{tmp_path}/users.sqlite3"}
    command = [sys.executable, "-m", "monitor", "bench", "--scale", "0.1", "--json"]
    done = subprocess.run(command, env=os.environ | users | {"TMPDIR": str(scratch)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = json.loads(done.stdout)["rows"]
    assert {row["feature"] for row in rows} == set(FEATURES)
    assert {"/", "/api/v1/snapshot", "/lab/datasets/<pk>/"} <= {row["name"] for row in rows}
    assert all(row["small"]["size"] < row["large"]["size"] for row in rows)
    assert [*tmp_path.iterdir(), *scratch.glob("emberwatch*")] == [scratch]
    assert [each for each in psutil.process_iter(["cwd"]) if str(scratch) in (each.info["cwd"] or "")] == []
