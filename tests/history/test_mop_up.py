import csv
import math
from datetime import timedelta
from io import StringIO

import numpy as np
import pytest
from django.utils import timezone
from shapely.geometry import shape

from inference.geo.earth import Place
from monitor.accounts.models import User
from monitor.exercise.removal import remove_exercises
from monitor.fleet.models import Drone, Flight
from monitor.history.flights import find_flight
from monitor.history.models import Hotspot, Survey, Tally
from monitor.history.mop_up import merging
from monitor.ingest import failures, queue
from tests.apps.scenes import ORIGIN, bearing, queued, seen, under_the_drone
from tests.dispatch.schemas import HOSTILE, valid
from tests.history.flying import heat, shoot, survey, sweep


def path(ending="mop-up"):
    return f"/api/v1/flights/{Flight.objects.earliest('id').id}/{ending}"


@pytest.fixture
def report(duty):
    def whole_report():
        while not (answer := duty.get(path()).json())["is_complete"]:
            pass
        return answer

    return whole_report


def metres(place):
    return ORIGIN.offset_to(place["lat"], place["lon"])


def test_twelve_stumps_in_four_hundred_frames_are_twelve_pins(report, drone, monkeypatch):
    monkeypatch.setattr("monitor.incidents.grouping.group", lambda *_: None)  # most of the time, and no part of this
    places = np.random.default_rng(1).uniform((0, 0), (245, 196), (11, 2)).tolist()
    stumps = [(*place, 60 + 20 * index) for index, place in enumerate([*places, np.add(places[0], (6, 0))])]
    for detections, options in survey(stumps):
        sweep(drone, *detections, **options)

    found = report()
    hotspots = found["hotspots"]
    assert [each["number"] for each in hotspots] == list(range(1, 13))
    assert sum(each["count"] for each in hotspots) > 200
    assert (found["frames_usable"], found["warnings"]) == (400, [])
    for hotspot, (*place, peak_c) in zip(sorted(hotspots, key=lambda each: each["peak_c"]), stumps, strict=True):
        assert hotspot["peak_c"] == pytest.approx(peak_c, abs=3)
        assert math.dist(metres(hotspot), place) < hotspot["error_m"] < 15


def test_numbers_and_done_marks_outlast_later_frames(report, duty, drone):
    sweep(drone, heat(0, peak_c=100), heat(30))
    assert len(report()["hotspots"]) == 2
    assert duty.post(path("hotspots/2/done")).status_code == 204
    hottest = sweep(drone, heat(-40), heat(1, peak_c=150), heat(31), at_s=2)
    sweep(drone, heat(0, peak_c=120), at_s=4)

    first, second, third = report()["hotspots"]
    assert [round(metres(each)[0], -1) for each in (first, second, third)] == [0, 30, -40]
    assert (first["peak_c"], first["count"], first["frame_id"], first["is_done"]) == (150, 3, hottest.id, False)
    assert (second["is_done"], second["done_by"]) == (True, "duty")


def test_done_keeps_the_first_name_can_be_undone_and_ends_if_it_is_seen_hot_again(report, duty, browser_of, drone):
    sweep(drone, heat(), at=timezone.now(), at_s=-5)
    report()
    duty.post(path("hotspots/1/done"))
    browser_of(User.objects.create(username="crew", role="operator")).post(path("hotspots/1/done"))
    assert report()["hotspots"][0]["done_by"] == "duty"
    assert duty.delete(path("hotspots/1/done")).status_code == 204
    assert report()["hotspots"][0]["done_at"] is None

    duty.post(path("hotspots/1/done"))
    sweep(drone, heat(), at=timezone.now(), at_s=5)
    [again] = report()["hotspots"]
    assert again["done_at"]
    assert not again["is_done"]
    assert duty.post(path("hotspots/2/done")).status_code == 404


def test_hotspots_take_the_nwcg_names(report, drone):
    for at_s in range(3):
        sweep(drone, heat(0, radius_m=3), heat(100), heat(200, weak=True), heat(300), heat(312), heat(324), at_s=at_s)
    sweep(drone, heat(500, weak=True), at_s=3)
    found = report()
    assert [each["heat_class"] for each in found["hotspots"]] == [
        "IR Intense Heat",
        *["IR Isolated Heat Source"] * 2,
        *["IR Scattered Heat"] * 3,
        "Possible IR Heat Source",
    ]
    assert [(each["name"], round(metres(each)[0])) for each in found["heat_areas"]] == [
        ("IR Intense Heat", 0),
        ("IR Scattered Heat", 312),
    ]


@pytest.mark.parametrize(
    ("unusable", "warning"),
    [
        ({"unseen": "washed out"}, "could not be judged"),
        ({"footprint": None}, "no position or camera angles"),
        ({"thermal": {"certain": False}}, "may not have been thermal"),
        ({"height_m": 400}, "too far away"),
        ({"thermal": None}, ""),
    ],
)
def test_ground_under_an_unusable_frame_is_a_gap(report, drone, unusable, warning):
    sweep(drone, east=0)
    sweep(drone, east=100, at_s=5, **unusable)
    sweep(drone, east=200, at_s=10)
    found = report()
    [gap] = found["gaps"]
    assert found["covered"]["area_m2"] == pytest.approx(20_000, rel=0.01)
    assert (gap["area_m2"], *metres(gap)) == pytest.approx((9000, 100, 0), abs=5)
    assert [warning in each for each in found["warnings"]] == [True] * bool(warning)


def test_distant_ground_in_an_oblique_frame_is_not_searched(report, drone):
    sweep(drone, side_m=3000, height_m=100, yaw=0, pitch=-30)
    reach_m = math.sqrt((0.5 * 320 / math.tan(math.radians(30))) ** 2 - 100**2)
    assert report()["covered"]["area_m2"] == pytest.approx(math.pi * reach_m**2, rel=0.01)


def test_a_flight_with_no_thermal_frame_is_never_an_all_clear(report, drone):
    shoot(drone)
    found = report()
    assert (found["covered"], len(found["gaps"])) == (None, 1)
    assert "a lack of hotspots means nothing" in found["warnings"][0]


@pytest.mark.parametrize("location", [None, under_the_drone(), bearing((0, 0), (0, 1)), heat(error_m=300).location])
def test_heat_that_cannot_be_placed_is_owned_up_to(report, drone, location):
    frame = sweep(drone, seen(location, "heat"))
    found = report()
    assert (found["hotspots"], found["unplaced_frame_ids"]) == ([], [frame.id])
    assert "1 frame showed heat that could not be placed" in found["warnings"][0]


def test_patrol_palettes_and_unanalysed_files_are_warned_of(report, drone, other_drone):
    sweep(drone, heat(peak_c=None), mode="patrol", thermal={"max_c": None})
    queued(drone)
    failures.fail(queue.claim(), "Cut short.")
    queued(drone)
    queued(other_drone)
    found = report()
    assert found["hotspots"][0]["peak_c"] is None
    for words, warning in zip(("2 files", "no temperature readings", "as patrol"), found["warnings"], strict=True):
        assert words in warning


def test_two_halves_of_a_flight_become_one_report_with_the_work_done_on_each(report, duty, drone):
    sweep(drone, heat(0))
    sweep(drone, heat(500), heat(540), east=500, at_s=1000)
    for flight, number in zip(Flight.objects.order_by("id"), (1, 2), strict=True):
        duty.get(f"/api/v1/flights/{flight.id}/mop-up")
        duty.post(f"/api/v1/flights/{flight.id}/hotspots/{number}/done")
    sweep(drone, east=250, at_s=500)

    found = report()
    assert [(round(metres(each)[0]), each["count"], each["is_done"]) for each in found["hotspots"]] == [
        (0, 1, True),
        (540, 1, True),
        (500, 1, False),
    ]
    assert found["frames_usable"] == found["flight"]["frames"] == 3


@pytest.mark.parametrize("meanwhile", ["another reader", "a join"])
def test_a_merge_that_was_overtaken_is_dropped(report, drone, monkeypatch, meanwhile):
    sweep(drone, heat(500), east=500, at_s=1000)
    sweep(drone, heat(0))
    sweep(drone, heat(500), east=500, at_s=1001)
    flight, add_ground = find_flight(Flight.objects.earliest("id").id), merging._add_ground

    def overtaken(*arguments):
        monkeypatch.undo()
        if meanwhile == "a join":
            sweep(drone, at_s=500)
        else:
            sweep(drone, heat(500), east=500, at_s=1002)
            report()
        add_ground(*arguments)

    monkeypatch.setattr(merging, "_add_ground", overtaken)
    merging.advance(flight)
    if meanwhile == "a join":
        assert [each["count"] for each in report()["hotspots"]] == [2, 1]
    else:
        assert Hotspot.objects.get().count == 3


def test_a_report_over_the_antimeridian_stays_in_one_piece(report, drone):
    for at_s, east in enumerate((-40, 40)):
        sweep(drone, east=east, at_s=at_s, origin=Place(-16.8, 180))
    covered = report()["covered"]
    assert covered["area_m2"] == pytest.approx(18_000, rel=0.01)
    assert shape(covered["geometry"]).length < 0.01


def test_exports_hold_every_frame_and_keep_names_as_text(duty, operator, monkeypatch):
    monkeypatch.setattr(merging, "BATCH", 1)
    operator.username = "=crew<b>"
    operator.save()
    drone = Drone.objects.create(name=HOSTILE[:80])
    sweep(drone, heat(0, peak_c=150, area_px=9, saturated=True))
    sweep(drone, heat(200), east=200, at_s=1)

    def export(file_format):
        return duty.get(path("mop-up/export"), {"format": file_format}).content

    gpx, prefix = valid("gpx", export("gpx")), f"F{Flight.objects.get().id}"
    assert [each.text for each in gpx.iterfind("wpt/name")] == [f"{prefix}-01", f"{prefix}-02"]
    assert gpx.findtext("wpt/desc") == "IR Isolated Heat Source. Peak at least 150 °C. Within 5 m."
    assert (gpx.find("wpt").get("lat"), gpx.find("wpt").get("lon")) == ("39.200000", "-8.400000")
    assert gpx.findtext("trk/name") == "No data 1"
    assert "<script>" in gpx.findtext("metadata/name")

    duty.post(path("hotspots/1/done"))
    assert len(valid("kml", export("kml")).findall(".//Placemark")) == 3
    rows = list(csv.DictReader(StringIO(export("csv").decode("utf-8-sig"))))
    assert (len(rows), rows[0]["name"], rows[0]["done_by"]) == (3, f"{prefix}-01 done", "'=crew<b>")
    assert duty.get(path("mop-up/export"), {"format": "shp"}).status_code == 422


def test_removing_an_exercise_removes_its_reports_and_no_other(duty, drone):
    for sender in (Drone.objects.create(name="Exercise 1", is_exercise=True), drone):
        flight_id = sweep(sender, heat(), at=timezone.now() - timedelta(minutes=1)).upload.flight_id
        duty.get(f"/api/v1/flights/{flight_id}/mop-up")
        assert duty.post(f"/api/v1/flights/{flight_id}/hotspots/1/done").status_code == 204
    remove_exercises()
    assert [table.objects.get().flight_id for table in (Tally, Survey, Hotspot)] == [flight_id] * 3


def test_ground_seen_from_an_unknown_great_height_is_not_searched_and_the_csv_says_so(duty, drone):
    frame = sweep(drone, alt_m=2000, side_m=900)
    exported = duty.get(f"/api/v1/flights/{frame.upload.flight_id}/mop-up/export?format=csv").text
    assert "a lack of hotspots means nothing" in exported
