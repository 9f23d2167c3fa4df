"""A shift at the console, in real browsers."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from inference.geo import distance_m
from tests.shared import sample
from tests.site import wait_for
from tests.system.console import embedded_only, row_at, serious_faults

pytestmark = embedded_only

LOOKING_DOWN = {"height_m": 60, "yaw": 0, "pitch": -90, "hfov": 60}
COUNT_TONES = """() => {
    const start = OscillatorNode.prototype.start;
    window.tones = [];
    OscillatorNode.prototype.start = function (at) { tones.push(this.frequency.value); start.call(this, at); };
}"""
FIRE_HZ, FAULT_HZ = 880, 330


@pytest.fixture(autouse=True)
def _nothing_left_open(site):
    yield
    for incident in site.get("snapshot")["incidents"]:
        site.request("POST", f"incidents/{incident['id']}/claim")
        version = site.get(f"incidents/{incident['id']}")["version"]
        site.request("POST", f"incidents/{incident['id']}/close", json={"version": version}).raise_for_status()


def newest(site):
    return site.get("incidents")["items"][0]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, key, then):
    page.keyboard.press(key)
    expect(page.locator("#heading")).to_contain_text(then)


def test_two_operators_work_a_fire_from_alarm_to_export(site, console, fire, new_place):
    first, second, place, later = console(), console(), new_place(), new_place()
    second.evaluate(COUNT_TONES)
    second.get_by_role("heading", name="Incidents").click()  # a browser plays sound only after a click
    site.upload(fire, **place)
    for page in (first, second):
        expect(page.locator("#heading")).to_contain_text("Nobody has claimed it")
        expect(page).to_have_title(re.compile("FIRE"))
    second.wait_for_function(f"() => tones.filter(hz => hz === {FIRE_HZ}).length >= 4")
    assert serious_faults(first) == []

    button(first, "Claim").click()
    expect(second.locator("#heading")).to_contain_text("Claimed by operator-")
    expect(second).to_have_title("Console · Emberwatch")

    button(second, "False alarm").click()
    second.get_by_label("Fog or cloud").check()
    assert serious_faults(second) == []
    button(first, "Wildfire").click()
    expect(first.locator("#heading")).to_contain_text("Wildfire, by")
    button(second, "Save verdict").click()
    expect(second.locator("#notice")).to_contain_text("was first")
    assert newest(site)["verdict"] == "wildfire"

    button(second, "Undo").click()
    expect(first.locator("#record s")).to_have_text("Wildfire")
    first.get_by_text("Export").click()
    with first.expect_download() as download:
        first.get_by_role("link", name="GeoJSON").click()
    exported = json.loads(download.value.path().read_text())["features"][0]
    assert exported["geometry"]["coordinates"] == pytest.approx([place["lon"], place["lat"]])

    second.context.set_offline(True)
    expect(second.locator("#banners")).to_contain_text("No connection")
    second.wait_for_function(f"() => tones.includes({FAULT_HZ})")
    button(first, "Wildfire").click()
    site.result(site.upload(fire, **later))
    second.context.set_offline(False)
    expect(row_at(second, place)).to_contain_text("Wildfire")
    expect(row_at(second, later)).to_contain_text("NEW")
    assert second.evaluate("window.neverReloaded")


def test_triage_needs_no_mouse(site, console, fire, new_place):
    page, place = console(), new_place()
    page.context.grant_permissions(["clipboard-read"])
    site.upload(fire, **place)
    expect(page.locator("#map .pin")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()

    press(page, "n", "NEW")
    press(page, "c", "Claimed by")
    page.keyboard.press("y")
    assert page.evaluate("navigator.clipboard.readText()") == f"{place['lat']:.5f}, {place['lon']:.5f}"
    page.keyboard.press("t")
    page.keyboard.type("watch both flanks\n")
    expect(page.locator("#record li").first).to_contain_text("watch both flanks")
    page.keyboard.press("Escape")

    for key in ("p", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#question")).to_contain_text("from the present pin")
    page.keyboard.press("Enter")
    expect(page.locator("#position")).to_contain_text("Placed by a person")
    for key in ("f", "Space"):
        page.keyboard.press(key)
    press(page, "Enter", "False alarm (Fog or cloud)")
    expect(page.locator("#muted li")).to_have_count(1)


def test_two_incidents_are_merged_and_split_again(site, console, fire, new_place):
    page = console()
    for place in (new_place(), new_place()):
        site.result(site.upload(fire, **place, **LOOKING_DOWN))
    taken, kept = site.get("incidents", limit=2)["items"]
    row_at(page, kept).click()
    press(page, "c", "Claimed by")
    page.keyboard.press("m")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # nothing is chosen for the operator, so a slip cannot close another fire
    expect(choice := page.locator("select[name=other]:invalid")).to_be_focused()
    expect(choice).to_contain_text("3.3 km away")
    choice.select_option(str(taken["id"]))
    button(page.locator("#question"), "Merge").click()
    expect(page.locator("#record")).to_contain_text(f"Took in incident {taken['id']}")
    expect(page.locator("#incidents li")).to_have_count(1)

    page.keyboard.press("x")
    page.get_by_label("Those from").check()
    button(page.locator("#question"), "Split").click()
    expect(page.locator("#record")).to_contain_text(f"Split from incident {kept['id']}")
    for incident in (kept, taken):
        expect(row_at(page, incident)).to_have_count(1)


def test_coordinates_and_units_follow_the_viewer(site, console, fire):
    page = console()
    site.upload(fire, lat=38.8895, lon=-77.0353)
    expect(page.locator("#position .coordinates")).to_have_text("38.88950, -77.03530± 1 km")
    page.get_by_role("button", name="preferences").click()
    page.get_by_label("Units").select_option("us")
    page.get_by_label("Coordinates").select_option("mgrs")
    expect(page.locator("#position .coordinates")).to_have_text(re.compile(r"18S UJ 2347\d 0648\d± 0.7 mi"))
    expect(page.locator("#position")).to_contain_text("N 38° 53.370′ W 077° 02.118′")  # noqa: RUF001


def test_zones_are_imported_ended_and_drawn_and_silence_a_burn_but_show_it(site, console, fire, new_place):
    page, place = console(), new_place()
    corners = [
        [place["lon"] + east, place["lat"] + north] for east, north in ((-0.01, -0.01), (0.01, -0.01), (0, 0.01))
    ]
    area = json.dumps({"type": "Polygon", "coordinates": [[*corners, corners[0]]]}).encode()
    button(page, "Import zones").click()
    page.get_by_label("KMZ file").set_input_files({"name": "Old.geojson", "mimeType": "text/plain", "buffer": area})
    button(page, "Save").click()
    button(page, "End Old").click()
    button(page, "End it").click()
    expect(page.locator("#zones li")).to_have_count(0)

    button(page, "Draw a zone").click()
    view = page.locator("#map").bounding_box()
    for right, down in ((0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)):
        page.locator("#map").click(position={"x": right * view["width"], "y": down * view["height"]})
    button(page, "Finish").click()
    page.get_by_label("Name").fill("Unit 4")
    button(page, "Save").click()
    expect(page.locator("#zones li")).to_contain_text("Unit 4")

    site.upload(fire, **place, **LOOKING_DOWN)
    page.locator("#muted li", has_text="In a zone").click()
    expect(page.locator("#heading")).to_contain_text("Inside Unit 4")
    expect(page).to_have_title("Console · Emberwatch")


def test_a_missed_fire_is_marked_on_a_drones_latest_frame(site, console, new_place):
    page, place = console(), new_place()
    site.upload(sample("field/no_fire/aerial-clear_021.jpg"), site.add_drone("Hobby"), **place, **LOOKING_DOWN)
    page.locator("#drones button:enabled", has_text="Hobby").click()
    expect(page.locator("#evidence")).to_contain_text("Nothing found")
    button(page, "Mark a missed fire").click()
    page.locator(".port").click()
    button(page, "Open incident").click()

    expect(page.locator(".box.hand")).to_be_visible()
    assert distance_m(newest(site)["lat"], newest(site)["lon"], *place.values()) < 1


def test_the_temperature_under_the_cursor_is_the_files_own(site, console):
    page, path = console(), sample("drone/thermal/flame3_m2ea_willamette_00001.celsius.tiff")
    celsius = np.asarray(Image.open(path))
    page.goto(f"{site.url}/#frame={site.result(site.upload(path))['frame_id']}")
    expect(page.locator("#heading")).to_contain_text("Frame")
    for _ in range(3):
        button(page.locator("#evidence"), "Zoom in").click()
    port, stage = (page.locator(each).bounding_box() for each in (".port", ".stage"))
    assert stage["width"] == pytest.approx(8 * port["width"])

    scale = stage["width"] / celsius.shape[1]
    column, row = (int((port[axis] + 100 - stage[axis]) / scale) for axis in "xy")
    page.mouse.move(stage["x"] + (column + 0.5) * scale, stage["y"] + (row + 0.5) * scale)
    expect(page.locator("output")).to_contain_text(f"{celsius[row, column]:.0f} °C")


@pytest.mark.heavy
def test_a_drone_that_goes_silent_in_flight_raises_a_banner_on_every_page(site, console, new_place):
    page, token = console(), site.add_drone("Shrike")
    page.get_by_role("link", name="History").first.click()
    site.request("POST", "telemetry", token, json={**new_place(), "state": "flying"}).raise_for_status()
    banner = page.locator("#banners p", has_text="Shrike has gone silent in flight")
    button(banner, "It has landed").click()
    expect(banner).to_have_count(0)


def test_a_name_or_a_note_stays_text(site, console, fire, new_place):
    page, text = console(), '=1+1 <img src=x onerror="window.ran=1"><b>'
    site.upload(fire, site.add_drone(text), **new_place())
    number = wait_for(lambda: site.get("snapshot")["incidents"])[0]["id"]
    site.request("POST", f"incidents/{number}/notes", json={"text": f"{text}\nsecond line"}).raise_for_status()

    for place in ("#incidents", "#drones", "#facts", "#evidence", "#record .noted", "#record .opened", "#map"):
        expect(page.locator(place)).to_contain_text(text)
    assert f"{text}\nsecond line" in page.locator("#record .noted").inner_text()
    assert page.evaluate("[window.ran, document.querySelector('main b')]") == [None, None]
