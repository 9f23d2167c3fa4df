from types import SimpleNamespace

import pytest

from monitor.operations.doctor import machine
from monitor.system.disk import disk_warning


@pytest.mark.parametrize(
    ("total_gb", "free_gb", "grade"),
    [(500, 11, "ok"), (500, 9, "warning"), (500, 1, "failed"), (16, 4, "ok"), (16, 3, "warning"), (16, 1, "failed")],
)
def test_consoles_are_warned_before_imports_are_refused(
    db, client_of, operator, settings, monkeypatch, total_gb, free_gb, grade
):
    settings.DISK_WARNING_GB = None
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(total=total_gb * 1e9, free=free_gb * 1e9))
    faults = client_of(operator).get("/api/v1/status").json()["faults"]
    warnings = [(f"{free_gb}.0 GB left" in each["text"], each["notifies"]) for each in faults if each["key"] == "disk"]
    assert warnings == ([] if grade == "ok" else [(True, True)])
    assert [each.grade for each in machine.disk()] == [grade]


def test_a_site_may_ask_for_earlier_warning(settings):
    assert disk_warning() is None
    settings.DISK_WARNING_GB = 10**9
    assert "GB left" in disk_warning()
