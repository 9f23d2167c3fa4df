import json
from datetime import datetime
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from inference.media.metadata import Overrides, read_metadata
from inference.media.metadata.rotation import rotation
from tests.shared import sample

DRONE = sample("drone")
STILLS = {
    f"{folder}/{name}": expected
    for folder in ("stills", "thermal", "geolocation")
    for name, expected in json.loads((DRONE / folder / "expected.json").read_text()).items()
}
SUBTITLES = json.loads((DRONE / "srt/expected.json").read_text())
SAME_AS = {"width": "width", "height": "height", "focal_length_mm": "focal_mm", "focal_length_35mm": "focal_35mm"}


def run(name, *options):
    out = StringIO()
    call_command("inspect", str(DRONE / name), *options, stdout=out)
    return out.getvalue().splitlines()


@pytest.mark.parametrize(("name", "expected"), STILLS.items(), ids=list(STILLS))
def test_a_still_is_read_as_exiftool_reads_it(name, expected):
    (record,) = map(json.loads, run(name, "--json"))
    assert (record["make"], record["model"]) == (expected.get("make"), str(expected.get("model", "")) or None)
    assert {key: record[ours] for key, ours in SAME_AS.items()} == pytest.approx(
        {key: expected.get(key) for key in SAME_AS}
    )
    assert record["zoom"] == (8 if expected.get("digital_zoom") == 8 else 1)
    assert (record["lat"], record["lon"]) == pytest.approx(
        (expected.get("lat") or None, expected.get("lon") or None), abs=1e-7
    )
    assert record["alt_m"] == pytest.approx(
        expected.get("absolute_altitude", expected.get("gps_altitude") or None), abs=1e-3
    )
    if height_m := expected.get("relative_altitude", expected.get("above_ground_altitude")):
        assert record["height_m"] == height_m
    if laser := expected.get("lrf"):
        assert record["laser"] == {"range_m": laser["distance"], "lat": laser["lat"], "lon": laser["lon"]}
    if "dewarp_data" in expected and expected["make"] == "DJI":
        *_, k1, k2, p1, p2, k3 = map(float, expected["dewarp_data"].split(",")[1:])
        assert (record["lens"]["radial"], record["lens"]["tangential"]) == ([k1, k2, k3], [p1, p2])
    if clock := expected.get("datetime_original"):
        assert record["clock"][:19] == clock.replace(":", "-", 2).replace(" ", "T")
    if gps := expected.get("gps_datetime"):
        drift = datetime.fromisoformat(record["captured_at"]) - datetime.fromisoformat(gps.replace(":", "-", 2))
        assert abs(drift.total_seconds()) <= 2
    if offset := expected.get("offset_time"):
        assert record["captured_at"].endswith(offset)


@pytest.mark.parametrize("name", [name for name, expected in STILLS.items() if "gimbal_pitch" in expected])
def test_stored_angles_become_the_cameras(name):
    expected = STILLS[name]
    with Image.open(DRONE / name) as image:  # two of the files have angles but no fix
        pose = read_metadata(image, Overrides(lat=1, lon=1)).pose
    yaw, pitch, roll = (expected[f"gimbal_{axis}"] for axis in ("yaw", "pitch", "roll"))
    if expected["make"] == "FLIR":
        assert pose.pitch is None
    elif expected["gimbal_pitch_tag"] == "XMP-Camera:Pitch":
        belly = rotation(yaw, pitch, -roll if expected["make"] == "senseFly" else roll)[:, 2]
        assert rotation(pose.yaw, pose.pitch, pose.roll)[:, 0] == pytest.approx(belly)
    else:
        assert (pose.yaw, pose.pitch, pose.roll) == pytest.approx((yaw % 360, pitch, roll))


@pytest.mark.parametrize(("name", "expected"), SUBTITLES.items(), ids=list(SUBTITLES))
def test_subtitles_give_the_track_that_their_text_holds(name, expected):
    fixes = [fix for fix in map(json.loads, run(f"srt/{name}", "--json")) if fix["lat"] is not None]
    assert len(fixes) == expected["cues_with_nonzero_position"]
    for axis in ("lat", "lon") if fixes else ():
        values = [fix[axis] for fix in fixes]
        assert [min(values), max(values)] == pytest.approx(expected[f"{axis}_range"])


def test_the_sites_zone_is_given_to_a_clock_that_has_none(settings):
    settings.SITE_TIME_ZONE = "America/New_York"
    (line,) = run("stills/dji_phantom3_fc300c_oblique_resized.jpg", "--json")
    assert json.loads(line)["captured_at"] == "2016-05-24T12:15:29-04:00"


def test_a_still_is_shown_a_field_to_a_line():
    rows = [line.split() for line in run("thermal/dji_h20n_oblique_lrf_zoom8.jpg")]
    assert ["lat", "22.5961963"] in rows
    assert ["laser.range_m", "79.572"] in rows
    assert ["modality", "thermal"] in rows


def test_telemetry_is_shown_a_fix_to_a_line():
    fixes = [json.loads(line) for line in run("srt/dji_air3s.srt", "--json")]
    header, *rows = run("srt/dji_air3s.srt")
    assert len(rows) == len(fixes) > 1
    assert rows[0][header.index("lat") :].startswith(f"{fixes[0]['lat']} ")


@pytest.mark.parametrize(("name", "cause"), [("missing.jpg", "No such file"), ("droneModels.json", "not a picture")])
def test_an_unreadable_file_fails_with_its_cause(name, cause):
    with pytest.raises(CommandError, match=cause):
        run(name)
