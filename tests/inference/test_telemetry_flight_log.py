from datetime import UTC, datetime
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.media.errors import UnreadableMedia
from inference.media.telemetry import Fix, looks_like_telemetry
from tests.inference.pictures import damaged
from tests.inference.telemetry import read_as

AIRDATA = """\
time(millisecond),datetime(utc),latitude,longitude,height_above_takeoff(feet),altitude_above_seaLevel(feet), \
compass_heading(degrees), pitch(degrees),isVideo,gimbal_heading(degrees),gimbal_pitch(degrees),altitude(feet),message
0,2025-07-21 14:02:59,0,0,0,1000,90.5,1.5,0,91.5,0,1000,
1000,2025-07-21 14:03:00,46.512345,-112.254321,250,1250.5,90.5,-8.5,1,95.5,-45.5,1250.5,Strong wind
"""
LITCHI = """\
latitude,longitude,altitude(m),time(millisecond),datetime(local),datetime(utc),home_latitude,home_longitude,\
pitch(deg),yaw(deg),isTakingVideo,gimbalPitchRaw,gimbalYawRaw
-33.512345,151.254321,58.5,200,2025-03-04 18:47:50.125,2025-03-04 07:47:50.125,-33.5,151.25,4.5,-110.5,0,-891,-1107
"""
SEMICOLONS = AIRDATA.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return partial(read_as, tmp_path_factory.mktemp("telemetry") / "flight.csv")


def test_airdata_is_read_in_metres_with_the_gimbals_angles(read):
    waiting, flying = read(AIRDATA)
    assert (waiting.lat, waiting.lon, waiting.recording) == (None, None, False)
    assert flying == Fix(
        offset_s=1,
        clock=datetime(2025, 7, 21, 14, 3, tzinfo=UTC),
        lat=46.512345,
        lon=-112.254321,
        alt_m=pytest.approx(381.1524),
        height_m=pytest.approx(76.2),
        yaw=95.5,
        pitch=-45.5,
        heading=90.5,
        recording=True,
    )


def test_litchis_altitude_is_above_take_off_and_its_gimbal_is_in_tenths(read):
    (fix,) = read(LITCHI)
    assert (fix.alt_m, fix.height_m, fix.pitch, fix.yaw, fix.heading) == (None, 58.5, -89.1, 249.3, 249.5)
    assert (fix.home_lat, fix.clock) == (-33.5, datetime(2025, 3, 4, 7, 47, 50, 125_000, UTC))


def test_a_gimbal_yaw_that_stays_near_zero_is_measured_from_the_nose(read):
    assert read(LITCHI.replace("-1107", "20"))[0].yaw == 251.5


SAVED_AS = {
    "semicolons and decimal commas": SEMICOLONS,
    "grouped thousands": SEMICOLONS.replace("1250,5", "1.250,5").replace("1000", "1.000"),
    "quoted thousands": AIRDATA.replace("1250.5", '"1,250.5"'),
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in SEMICOLONS.splitlines()),
    "tabs": AIRDATA.replace(",", "\t"),
    "Windows": "\N{BYTE ORDER MARK}" + AIRDATA.replace("\n", "\r\n"),
    "title and blank rows": f"sep=,\nFlight 12\n\n{AIRDATA},,,,\n\nExported 2025\n",
    "month first": AIRDATA.replace("2025-07-21", "7/21/2025"),
    "day first": AIRDATA.replace("2025-07-21", "21.07.25"),
    "month by name": AIRDATA.replace("2025-07-21", "21-Jul-2025"),
    "12-hour clock": AIRDATA.replace("14:02:59", "2:02:59 PM").replace("14:03:00", "2:03:00 PM"),
    "seconds dropped": AIRDATA.replace("14:02:59", "14:02").replace("14:03:00", "14:03"),
    "day numbers": AIRDATA.replace("2025-07-21 14:02:59", "45859.585405093").replace(
        "2025-07-21 14:03:00", "45859.585416667"
    ),
    "last row cut": AIRDATA + "2000,2025-07-21 14:03:01,46.512399,-11",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_log_means_the_same_however_a_spreadsheet_saved_it(read, text):
    assert looks_like_telemetry(text.encode())
    assert read(text) == read(AIRDATA)


def test_a_local_clock_gets_no_zone_and_times_the_rows(read):
    fixes = read("date,time,lat,lon\n2025-07-21,14:00:01,46.5,8.5\n2025-07-21,14:00:03.5,46.6,8.5\n")
    assert [(fix.offset_s, fix.clock.tzinfo) for fix in fixes] == [(0, None), (2.5, None)]


REFUSED = {
    "day or month": (AIRDATA.replace("2025-07-21", "03/04/2025"), 'Line 2: "03/04/2025 14:02:59".*YYYY-MM-DD'),
    "date lost": (AIRDATA.replace("2025-07-21 14:02:59", "02:59.0"), 'Line 2: "02:59.0".*not a date'),
    "seconds lost": ("datetime,lat,lon\n" + "2025-07-21 14:00,46.5,8.5\n" * 2, "Line 2.*lost its seconds"),
    "zone by name": (AIRDATA.replace("14:03:00", "14:03:00 CST"), "Line 3.*not a date"),
    "no unit": (AIRDATA.replace("takeoff(feet)", "takeoff"), "Line 1.*feet or metres"),
    "no datum": ("time(s),lat,lon,altitude(m)\n0,46.5,8.5,120\n", "Line 1.*measured from"),
    "no times": ("lat,lon\n46.5,8.5\n", "no times"),
    "decimal mark lost": (AIRDATA.replace("46.512345", "46512345"), 'Line 3: "46512345" under "latitude" is outside'),
    "mixed decimal marks": (SEMICOLONS.replace("-45,5", "-45.5"), 'Line 3: "-45.5".*like -12,5'),
    "commas for both": ("time(s),lat,lon\n0,46,51,8,25\n", "Line 2.*semicolons"),
    "spreadsheet error": (LITCHI.replace("-33.512345", "#REF!"), 'Line 2: "#REF!"'),
    "header only": (AIRDATA.splitlines()[0], "no rows"),
    "another table": ("name,age\nAda,36\n", "latitude and a longitude"),
    "empty": ("\n", "empty"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_log_is_refused_with_the_place_and_the_cause(read, text, message):
    with pytest.raises(UnreadableMedia, match=message):
        read(text)


@st.composite
def with_a_cell_retyped(draw):
    rows = [line.split(",") for line in draw(st.sampled_from([AIRDATA, LITCHI])).splitlines()]
    rows[-1][draw(st.integers(0, 12))] = draw(st.text("0123456789-+:./eETZ ", max_size=26))
    return "".join(",".join(row) + "\n" for row in rows)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(data=with_a_cell_retyped() | damaged(LITCHI.encode()) | damaged(SAVED_AS["day first"].encode()))
def test_a_damaged_log_gives_possible_places_or_a_reason(read, data):
    try:
        fixes = read(data)
    except UnreadableMedia:
        return
    assert all(fix.lat is fix.lon is None or (abs(fix.lat) <= 90 and abs(fix.lon) <= 180) for fix in fixes)
