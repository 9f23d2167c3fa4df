"""The wall, flights, history, charts, the mop-up report and the base maps, as a person uses them."""

import math
import re
from datetime import UTC, datetime, timedelta
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pmtiles.tile import TileType

from inference.geo.earth import Place
from tests.dispatch.schemas import valid
from tests.history.map_files import cone, plain_tile, pmtiles, vector_tile
from tests.site import wait_for
from tests.system.console import embedded_only, serious_faults

NAME = "=1+1<img src=x onerror=f()>"  # if it ran, the script error would fail the test
NOTE = f"{NAME}\nsecond line"
RIDGE = Place(39.2, -8.4)
STUMPS = [(0, 10, 260), (14, 22, 180), (-12, 40, 60)]
PIXELS_A_METRE = 320 / math.tan(math.radians(22.5)) / 80


def thermal_picture(north, stumps=STUMPS):
    """Celsius, straight down from 80 m."""
    rows, columns = np.mgrid[:512, :640]
    celsius = np.random.default_rng().normal(12, 0.3, rows.shape)
    for stump_east, stump_north, peak_c in stumps:
        x, y = 320 + stump_east * PIXELS_A_METRE, 256 - (stump_north - north) * PIXELS_A_METRE
        celsius += (peak_c - celsius) * np.exp(-((columns - round(x)) ** 2 + (rows - round(y)) ** 2) / 18)
    return encoded(celsius.astype(np.float32), "TIFF")


def encoded(pixels, file_format):
    Image.fromarray(pixels).save(file := BytesIO(), file_format)
    return file.getvalue()


@pytest.fixture(scope="module")
def flight(site):
    """Five frames over three stumps and one beyond a gap, by an awkwardly named drone. Its incident is judged."""
    token, began = site.add_drone(NAME), datetime.now(UTC) - timedelta(minutes=1)
    pose = {"height_m": 80, "yaw": 0, "pitch": -90, "hfov": 45, "mode": "mop-up", "flight": NOTE}
    for step, north in enumerate((0, 15, 25, 35, 50, 160)):
        fields = {**RIDGE.at(0, north)._asdict(), "captured_at": (began + timedelta(seconds=step)).isoformat()}
        assert site.result(site.upload(thermal_picture(north), token, **pose, **fields))["status"] == "done"
    [incident] = site.get("incidents")["items"]
    version = site.request("POST", f"incidents/{incident['id']}/claim").json()["version"]
    judgement = {"version": version, "verdict": "false_alarm", "reason": NOTE}
    site.request("POST", f"incidents/{incident['id']}/judge", json=judgement).raise_for_status()
    return site.get("flights")["items"][0]["id"]


def assert_sound(page):
    """The awkward text is only text, axe finds nothing serious, and a phone need not scroll sideways."""
    expect(page.locator("main")).to_contain_text(NAME)
    assert page.locator("img[src=x]").count() == 0
    for scheme, width in (("dark", 390), ("light", 1366)):
        page.set_viewport_size({"width": width, "height": 768})
        page.wait_for_function("() => document.querySelector('main').scrollWidth <= innerWidth")
        assert serious_faults(page, [scheme]) == []


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link, exact=True).click()
    return download.value.path().read_bytes()


def test_a_crew_works_through_the_mop_up_report(site, flight, console):
    page = console(path="/flights/")
    rows = page.locator("#hotspots tbody tr")
    assert_sound(page)
    page.get_by_role("link", name=f"Mop-up report, flight {flight}").click()
    expect(rows).to_contain_text(["260 °C", "180 °C", "60 °C"])
    expect(rows.first).to_contain_text("IR Isolated Heat Source")
    expect(page.locator("#gaps tbody tr")).to_have_count(1)
    assert_sound(page)

    page.get_by_role("button", name=re.compile("^Hotspot 2,")).click()
    page.locator("#hotspots [aria-current=true]").get_by_role("button", name="Mark done").click()
    expect(page.get_by_role("button", name="Hotspot 2, done")).to_be_visible()
    waypoints = valid("gpx", downloaded(page, "GPX")).findall("wpt")
    assert [each.findtext("name") for each in waypoints] == [f"F{flight}-{end}" for end in ("01", "02 done", "03")]
    for waypoint, (east, north, _) in zip(waypoints, STUMPS, strict=True):
        assert math.dist(RIDGE.offset_to(float(waypoint.get("lat")), float(waypoint.get("lon"))), (east, north)) < 1

    page.get_by_role("button", name="preferences").click()
    page.get_by_label("Units").select_option("us")
    page.get_by_label("Coordinates").select_option("mgrs")
    expect(rows.first).to_contain_text(re.compile(r"29S ND \d{5} \d{5}± \d+ ft.*(499|500|501) °F"))
    page.emulate_media(media="print")
    expect(page.locator("#sketch .spot")).to_have_text(["1", "2", "3"])
    expect(page.locator("#sketch .gap")).to_be_visible()
    expect(page.get_by_role("button", name="Mark done")).to_have_count(0)


def test_history_is_searched_filtered_and_exported_and_charts_count_it(site, flight, console):
    page = console("viewer", "/history/")
    rows = page.locator("#results tbody tr")
    expect(rows).to_contain_text(["False alarm"])
    assert_sound(page)
    page.get_by_label("Verdict").select_option("wildfire")
    expect(page.locator("#state")).to_contain_text("No incidents match")
    assert len(downloaded(page, "CSV").splitlines()) == 1
    page.go_back()
    page.get_by_label("Search").fill("second line")
    page.get_by_label("From").fill(f"{datetime.now(UTC) - timedelta(days=2):%Y-%m-%d}")
    page.wait_for_url(re.compile("q=second.*from="))
    expect(rows).to_have_count(1)
    assert len(downloaded(page, "CSV").splitlines()) == 2

    page.route("**/figures?*", lambda route: route.abort(), times=1)
    page.get_by_role("link", name="Charts").click()
    expect(page.locator("#state")).to_contain_text("The server cannot be reached")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".stats")).to_contain_text("100%1 of 1 decided")
    expect(page.locator(".plot .bar.false_alarm")).to_have_count(1)
    assert_sound(page)
    page.get_by_label("Imagery").select_option("exercise")
    expect(page.locator("#state")).to_contain_text("No incidents in this period")


@embedded_only
def test_a_flight_replays_on_the_map(site, flight, console):
    page = console(path=f"/flights/{flight}/")
    expect(page.locator("#frame")).to_contain_text("Alert · Heat 260 °C")
    start = page.get_by_role("img", name="The drone").bounding_box()
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).to_contain_text("frame 6 of 6")
    expect(page.locator("#frame")).to_contain_text("Nothing found")
    assert page.get_by_role("img", name="The drone").bounding_box()["y"] < start["y"] - 50
    page.get_by_role("button", name="First seen").click()
    expect(page.locator("#clock")).to_contain_text("frame 1 of 6")
    assert_sound(page)


@embedded_only
def test_the_wall_tells_clear_from_blind_from_not_analysed_and_owns_up_to_age(site, flight, console):
    page = console(path="/wall/")
    tile = page.locator(".tile", has_text="Kestrel")
    site.upload(thermal_picture(0, stumps=[]))
    expect(tile).to_contain_text("Nothing found")
    expect(tile.locator("img")).to_be_visible()
    site.upload(encoded(np.zeros((360, 640, 3), np.uint8), "JPEG"))
    expect(tile).to_contain_text("Could not see · too dark")
    site.upload(encoded(np.random.default_rng(0).integers(0, 255, (360, 640, 3), np.uint8), "PNG")[:5000])
    expect(tile).to_contain_text("Not analysed · a newer picture failed")
    assert_sound(page)

    page.route("**/api/v1/wall", lambda route: route.abort())
    expect(page.locator("#state")).to_contain_text("The wall is not being updated")
    age = tile.locator(".facts").inner_text()
    expect(tile.locator(".facts")).not_to_have_text(age, use_inner_text=True)
    expect(page.locator(".tile", has_text=NAME).locator(".window")).to_have_attribute("data-age", re.compile("Old"))


@embedded_only
def test_offline_maps_stand_in_for_tiles_that_do_not_come(site, flight, console, tmp_path):
    page = console("admin", replay := f"/flights/{flight}/")
    expect(page.locator(".base-maps")).to_contain_text("No tiles: showing outlines")
    expect(page.locator(".maplibregl-ctrl-scale")).to_contain_text("m")

    vector = pmtiles(*RIDGE, vector_tile("water"), {"vector_layers": [{"id": "water"}]}, tile_type=TileType.MVT)
    (tmp_path / "Lakes").write_bytes(vector)
    (tmp_path / "Photos").write_bytes(pmtiles(*RIDGE, plain_tile("magenta"), {"attribution": "District survey"}))
    hill = cone(tmp_path / "hill.tif", RIDGE.lat + 0.01, RIDGE.lon - 0.01)
    for table, file in (("offlinemap", "Lakes"), ("offlinemap", "Photos"), ("elevationmodel", hill.name)):
        page.goto(f"{site.url}/admin/maps/{table}/add/")
        page.get_by_label("File").set_input_files(tmp_path / file)
        if table == "offlinemap":
            page.get_by_label("Name").fill(file)
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator(".messagelist")).to_contain_text("added")

    def colour():
        return np.median(np.asarray(Image.open(BytesIO(page.locator("#map").screenshot())))[..., :3], axis=(0, 1))

    page.goto(site.url + replay)
    expect(page.locator(".base-maps")).to_contain_text("No tiles: showing offline maps")
    for name, shows in {
        "Photos": lambda red, green, blue: min(red, blue) > green + 80,
        "Lakes": lambda red, green, blue: blue > green > red + 15,
        "Outlines only": lambda red, green, blue: min(red, green, blue) > 215,
        "Hillshade": lambda red, green, blue: max(red, green, blue) < 200,
    }.items():
        page.get_by_label("Base map").select_option(label=name)
        wait_for(lambda shows=shows: shows(*colour()), name)
    page.reload()
    expect(page.get_by_label("Base map")).to_have_value("hillshade")
