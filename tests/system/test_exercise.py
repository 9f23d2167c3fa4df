import re

from playwright.sync_api import expect

from inference.geo import distance_m
from tests.processes import children_with
from tests.site import wait_for
from tests.system.console import embedded_only

FIRE = (39.93, -8.05)


@embedded_only
def test_a_newcomer_flies_a_patrol_sees_an_alert_and_removes_it(site, console):
    page = console()
    fly = page.get_by_role("button", name="Fly a simulated patrol")
    fly.click()

    expect(page.locator("#exercise")).to_contain_text("An exercise is on")
    assert site.request("POST", "exercise").status_code == 409
    expect(page.locator("#incidents li").first).to_contain_text(re.compile("exercise", re.IGNORECASE))
    (incident,) = site.get("incidents")["items"]
    assert incident["realm"] == "exercise"
    assert distance_m(incident["lat"], incident["lon"], *FIRE) < incident["error_m"]

    page.get_by_role("button", name="Remove exercise").click()
    expect(page.locator("#incidents li")).to_have_count(0)
    expect(fly).to_be_enabled()
    assert site.get("status")["drones"] == []
    assert not list((site.folder / "data").rglob("*.jpeg"))
    wait_for(lambda: not children_with("simulate", site.child("web")), "it to end")
