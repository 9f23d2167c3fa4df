from zoneinfo import ZoneInfo

import pytest

from tests.inference.drones import FIX, picture, read

SITE = ZoneInfo("America/Los_Angeles")
NOON = "2024:07:01 12:00:00"


def gps_time(*hours_minutes_seconds, date="2024:07:01"):
    return FIX | {"GPSDateStamp": date, "GPSTimeStamp": hours_minutes_seconds}


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({}, "2024-07-01T12:00:00-07:00"),
        ({"SubsecTimeOriginal": "25"}, "2024-07-01T12:00:00.250000-07:00"),
        ({"OffsetTimeOriginal": "+02:00"}, "2024-07-01T12:00:00+02:00"),
        ({"OffsetTimeOriginal": "   :  "}, "2024-07-01T12:00:00-07:00"),
        ({"xmp": {"xmp:CreateDate": "2024-07-01T12:00:00+08:00"}}, "2024-07-01T12:00:00+08:00"),
        ({"xmp": {"xmp:CreateDate": "2024-07-03T09:00:00+08:00"}}, "2024-07-01T12:00:00-07:00"),
        ({"xmp": {"xmp:CreateDate": "1970-01-01"}}, "2024-07-01T12:00:00-07:00"),
        ({"xmp": {"drone-dji:UTCAtExposure": "2024-07-01T02:00:18.5"}}, "2024-07-01T12:00:00+10:00"),
        ({"gps": gps_time(6, 14, 58)}, "2024-07-01T12:00:00+05:45"),
        ({"gps": gps_time(23, 0, 0, date="2024:06:30")}, "2024-07-01T12:00:00+13:00"),
        ({"gps": gps_time(6, 7, 0)}, "2024-07-01T06:07:00+00:00"),
        ({"gps": gps_time(12, 0, 0, date="2025:01:01")}, "2025-01-01T12:00:00+00:00"),
        ({"make": "Skydio"}, "2024-07-01T12:00:00+00:00"),
    ],
)
def test_the_zone_comes_from_the_file_before_the_site(tags, expected):
    assert read(picture(DateTimeOriginal=NOON, **tags), SITE).captured_at.isoformat() == expected


def test_a_clock_of_unknown_zone_gives_no_capture_time():
    metadata = read(picture(DateTimeOriginal=NOON))
    assert metadata.captured_at is None
    assert metadata.clock.isoformat() == "2024-07-01T12:00:00"


@pytest.mark.parametrize("clock", ["0000:00:00 00:00:00", "1970:01:01 00:00:09", "2024:13:45 12:00:00", ""])
def test_an_unset_clock_gives_no_capture_time(clock):
    assert read(picture(DateTimeOriginal=clock), SITE).captured_at is None


@pytest.mark.parametrize(("given", "offset"), [("2025-01-05T08:00:00", "-08:00"), ("2025-01-05T08:00:00Z", "+00:00")])
def test_the_form_sets_the_time(given, offset):
    metadata = read(picture(DateTimeOriginal=NOON), SITE, captured_at=given)
    assert metadata.captured_at.isoformat() == f"2025-01-05T08:00:00{offset}"
