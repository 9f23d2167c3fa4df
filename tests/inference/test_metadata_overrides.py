import pickle

import pytest
from pydantic import TypeAdapter, ValidationError

from inference.media.metadata import Datum, Laser, Metadata, Overrides, metadata_for
from tests.inference.drones import HERE, dji, picture, read

LASER = {"LRFStatus": "Normal", "LRFTargetDistance": 80, "LRFTargetLat": 34.5, "LRFTargetLon": -118.249}
SURVEY = picture(xmp=dji(AbsoluteAltitude=400, RelativeAltitude=60, RtkFlag=50, **LASER))


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"lat": 91, "lon": 0}, "less than or equal to 90"),
        ({"lat": "nan", "lon": 0}, "finite number"),
        ({"height_m": "inf"}, "finite number"),
        ({"lat": 34}, "lat and lon must be given together"),
        ({"home_lon": 34}, "home_lat and home_lon must be given together"),
        ({"hfov": 180}, "less than or equal to 179"),
        ({"captured_at": "0001-01-01T00:00:00+01:00"}, "the year 1 cannot be a capture time"),
    ],
)
def test_an_impossible_field_is_refused_with_its_cause(form, message):
    with pytest.raises(ValidationError, match=message):
        Overrides(**form)


def test_a_form_with_no_fix_leaves_the_files_position():
    pose = read(SURVEY, lat=0, lon=0, home_lat=0, home_lon=0).pose
    assert (pose.lat, pose.lon, pose.home_lat) == (*HERE, None)
    assert metadata_for((640, 480), Overrides(lat=0, lon=0)).pose is None


def test_a_given_position_joins_the_files_angles():
    pose = read(picture(xmp=dji(10, -20), gps={}), lat=1, lon=2).pose
    assert (pose.lat, pose.lon, pose.yaw, pose.pitch) == (1, 2, 10, -20)


def test_another_position_drops_what_the_files_own_fix_vouched_for():
    pose = read(SURVEY, lat=35, lon=-118).pose
    assert (pose.alt_m, pose.laser, pose.height_m) == (None, None, 60)
    assert pose.accuracy.position_m > read(SURVEY).pose.accuracy.position_m


def test_a_given_altitude_is_above_sea_level_whatever_the_file_uses():
    pose = read(SURVEY, alt_m=420).pose
    assert (pose.alt_m, pose.datum, pose.laser) == (420, Datum.SEA_LEVEL, None)


def test_a_given_height_is_not_outvoted_by_the_files_altitude():
    pose = read(SURVEY, height_m=90).pose
    assert (pose.height_m, pose.alt_m, pose.laser) == (90, None, None)


def test_a_corrected_heading_keeps_the_laser_range_and_drops_its_target():
    assert read(SURVEY).pose.laser == Laser(80, 34.5, -118.249)
    assert read(SURVEY, yaw=0).pose.laser == Laser(80)


def test_a_given_field_of_view_spans_the_upright_picture_and_includes_any_zoom():
    lens = read(picture(orientation=6, DigitalZoomRatio=4.0), hfov=90).camera.lens
    assert lens.focal_xy == pytest.approx((150, 150))


def test_metadata_survives_the_database_and_a_pipe():
    metadata, adapter = read(SURVEY, captured_at="2025-01-05T08:00:00+01:00"), TypeAdapter(Metadata)
    stored = adapter.dump_json(metadata)
    assert adapter.validate_json(stored) == metadata == pickle.loads(pickle.dumps(metadata))
    assert b"xmp" not in stored
