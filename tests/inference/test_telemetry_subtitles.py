import json
import re
from dataclasses import asdict
from datetime import datetime
from functools import partial

import pytest
from hypothesis import given, settings

from inference.media.errors import UnreadableMedia
from inference.media.telemetry import looks_like_telemetry, read_telemetry
from tests.inference.pictures import damaged, encode, landscape
from tests.inference.telemetry import read_as
from tests.shared import sample

EXPECTED = json.loads(sample("drone/srt/expected.json").read_text())
TIMECODE = "1\n00:00:01,500 --> 00:00:02,000\n"
MODERN = (
    f'{TIMECODE}<font size="28">FrameCnt: 1\n2025-07-01 14:02:03.250\n[focal_len: 24.00] [latitude: 46.123456] '
    "[longitude: -112.654321] [rel_alt: 85.250 abs_alt: 1320.500] [gb_yaw: -20.5 gb_pitch: -45.0 gb_roll: 0.0]</font>\n"
)
LEGACY = f"{TIMECODE}HOME(12.5001,46.2001) 2018.6.3 9:05:01\nGPS(12.5012,46.2034,17) BAROMETER:120.5\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return partial(read_as, tmp_path_factory.mktemp("telemetry") / "clip.srt")


def assert_agrees(fix, cue):
    no_fix = cue.get("lat") == cue.get("lon") == 0
    focal = cue.get("focal_len_raw")
    assert (fix.lat, fix.lon) == ((None, None) if no_fix else (cue.get("lat"), cue.get("lon")))
    assert (fix.height_m, fix.alt_m) == (cue.get("rel_alt"), cue.get("abs_alt", cue.get("altitude_field")))
    assert fix.alt_doubtful == ("altitude_field" in cue)
    assert (fix.pitch, fix.roll) == (cue.get("gimbal_pitch"), cue.get("gimbal_roll"))
    assert fix.yaw == (pytest.approx(cue["gimbal_yaw"] % 360) if "gimbal_yaw" in cue else None)
    assert fix.focal_35mm == (focal / 10 if focal and focal >= 240 else focal)
    if "start" in cue:
        hours, minutes, seconds, milliseconds = map(int, re.findall(r"\d+", cue["start"]))
        assert fix.offset_s == pytest.approx(hours * 3600 + minutes * 60 + seconds + milliseconds / 1000)
    if "clock" in cue:
        parts = [*map(int, re.findall(r"\d+", cue["clock"])), 0, 0]
        assert fix.clock == datetime(*parts[:6], parts[6] * 1000 + parts[7])  # noqa: DTZ001
    else:
        assert fix.clock is None


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items(), ids=EXPECTED)
def test_real_subtitles_give_their_expected_values(name, expected):
    path = sample(f"drone/srt/{name}")
    fixes = read_telemetry(path)
    placed = [fix for fix in fixes if fix.lat is not None]
    assert looks_like_telemetry(path.read_bytes()[:512])
    assert (len(fixes), len(placed)) == (expected["blocks"], expected["cues_with_nonzero_position"])
    assert_agrees(fixes[0], expected["first"])
    assert_agrees(fixes[-1], expected["last"])
    if placed:
        assert [pick(fix.lat for fix in placed) for pick in (min, max)] == expected["lat_range"]
        assert [pick(fix.lon for fix in placed) for pick in (min, max)] == expected["lon_range"]


def test_cues_without_timecodes_are_timed_by_their_clocks():
    fixes = read_telemetry(sample("drone/srt/dji_mavic2_style_no_timecodes.srt"))
    assert [fix.offset_s for fix in fixes[:3]] == [0, 1, 2]


CUES = {
    "radians": ("[latitude: 0.785398] [longitude: -2.094395]", {"lat": 45, "lon": -120}),
    "no fix": ("[latitude: N/A] [longitude: N/A] [rel_alt: 3.0]", {"lat": None, "height_m": 3}),
    "no fix in one line": ("GPS (n/a, n/a, 0), D n/a, H 1.20m, H.S 4.00m/s", {"lat": None, "height_m": 1.2}),
    "impossible place": ("[latitude: 146.5] [longitude: 212.5] [rel_alt: 3.0]", {"lat": None, "lon": None}),
    "latitude first, unmarked": ("GPS(36.5,-121.5,18)", {"lat": 36.5, "lon": -121.5}),
    "feet": ("GPS (8.5, 47.5, 18), D 900.0ft, H 100.0ft, V.S 0.0ft/s", {"height_m": 30.48}),
    "RTK": ("RTK (8.512345, 47.512345, 28), HOME (8.5, 47.5, 410.00m)", {"lat": 47.512345, "home_lon": 8.5}),
    "long lens": ("[focal_len: 240.00] [dzoom_ratio: 2.00]", {"focal_35mm": 240, "zoom": 2}),
    "tenths": ("[focal_len : 240] [dzoom_ratio: 15000, delta:0]", {"focal_35mm": 24, "zoom": 1.5}),
    "decimal commas": ("[latitude: 46,5] [longitude: -112,25]", {"lat": 46.5, "lon": -112.25}),
    "no-break spaces": ("GPS\xa0(8.5,\xa047.5,\xa018), H\xa012.0m", {"lat": 47.5, "height_m": 12}),
    "Autel": (
        "GPS(W: 70.500000, S: 33.250000, 612.50m)\nF.PRY (1.0°, 2.0°, -90.0°), G.PRY (-30.0°, 0.0°, -80.0°)",
        {"lat": -33.25, "lon": -70.5, "alt_m": 612.5, "alt_doubtful": True, "pitch": -30, "yaw": 280, "heading": 270},
    ),
}


@pytest.mark.parametrize(("cue", "expected"), CUES.values(), ids=CUES)
def test_other_dialects(read, cue, expected):
    (fix,) = read(f"{TIMECODE}{cue}\n")
    assert {name: getattr(fix, name) for name in expected} == pytest.approx(expected, abs=1e-4)


def test_autel_ass_subtitles_with_their_stray_minus(read):
    (fix,) = read(
        "[Events]\nDialogue: 0,0:00:02.50,0:00:03.50,Default,,0,0,0,,GPS(W: -112.-25, N: 46.5, 9) ReH:40 \\N\n"
    )
    assert (fix.offset_s, fix.lat, fix.lon, fix.height_m) == (2.5, 46.5, -112.25, 40)


@pytest.mark.parametrize("cue", [MODERN, LEGACY], ids=["modern", "legacy"])
def test_a_cue_cut_anywhere_never_gives_part_of_a_number(read, cue):
    (whole,) = read(cue)
    for length in range(len(TIMECODE), len(cue)):
        cut = read(f"{cue}\n{cue[:length]}")[-1]
        assert all(value in (None, getattr(whole, name)) for name, value in asdict(cut).items() if name != "clock")


def test_a_films_subtitles_are_refused(read):
    with pytest.raises(UnreadableMedia, match="no drone telemetry"):
        read(f"{TIMECODE}Where there is smoke...\n")


@pytest.mark.parametrize("head", [b"", b"name,age\nAda,36\n", encode(landscape())], ids=["empty", "CSV", "JPEG"])
def test_other_files_do_not_look_like_telemetry(head):
    assert not looks_like_telemetry(head)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(data=damaged(f"{MODERN}\n{LEGACY}\n{TIMECODE}{CUES['Autel'][0]}\n".encode()))
def test_damaged_subtitles_give_possible_places_or_a_reason(read, data):
    try:
        fixes = read(data)
    except UnreadableMedia:
        return
    assert all(fix.lat is fix.lon is None or (abs(fix.lat) <= 90 and abs(fix.lon) <= 180) for fix in fixes)
