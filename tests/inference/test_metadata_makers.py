import struct

import pytest
from PIL.TiffImagePlugin import IFDRational

from inference.geo.optics import Optics
from inference.media.metadata import Datum, Laser
from tests.inference.drones import FIX, HERE, angles, dji, picture, read

SKYDIO = b"""<rdf:Description>
<drone-skydio:CameraOrientationFLU drone-skydio:Yaw="7" drone-skydio:Pitch="30" drone-skydio:Roll="0"/>
<drone-skydio:CameraOrientationNED rdf:parseType="Resource">
  <drone-skydio:Yaw>250</drone-skydio:Yaw><drone-skydio:Pitch>-30</drone-skydio:Pitch>
</drone-skydio:CameraOrientationNED></rdf:Description>"""


@pytest.mark.parametrize(
    ("make", "model", "xmp"),
    [
        ("DJI", "M30T", dji("-110.00", "-30.00", "+0.00", FlightYawDegree=5)),
        ("Hasselblad", "L2D-20c", dji(-110, -30)),
        ("", "", dji(-110, -30)),
        ("Skydio", "X10", SKYDIO),
        ("Parrot", "AnafiUSA", angles("drone-parrot:Camera{}Degree", -110, -30) | angles("Camera:{}", -110, 60)),
        ("PARROT", "Disco", angles("Camera:{}", -110, 60)),
        ("senseFly", "S.O.D.A.", angles("Camera:{}", 250, 60)),
        ("senseFly", "thermoMAP", angles("sensefly:{}", 250, 60)),
        ("Autel Robotics", "XT701", angles("Camera:{}", -110, 60)),
        ("Autel Robotics", "XT709", angles("drone:Gimbal{}Degree", -110, -30)),
        ("Camera", "XL715", angles("Camera:{}", -110, -30)),
        ("Autel Robotics", "XL715", angles("Camera:{}", -110, -30)),
        (
            "Teledyne FLIR",
            "Boson 640",
            angles("exif:Camera{}", "20/1", "-300/10", "0/1") | {"exif:PlatformYaw": "460/2"},
        ),
    ],
)
def test_every_maker_describes_the_same_view_in_the_same_angles(make, model, xmp):
    pose = read(picture(make, model, xmp)).pose
    assert (pose.yaw, pose.pitch, pose.roll) == pytest.approx((250, -30, 0))


@pytest.mark.parametrize(("make", "model"), [("FLIR", "Duo Pro R"), ("YUNEEC", "E20Tvx 0.1.34A"), ("Camera", "Other")])
def test_angles_of_unknown_convention_are_not_guessed(make, model):
    pose = read(picture(make, model, angles("Camera:{}", 163, -87, -95))).pose
    assert (pose.yaw, pose.pitch, pose.roll) == (None, None, None)


@pytest.mark.parametrize(("make", "model", "east"), [("Parrot", "Disco", -0.5), ("senseFly", "S.O.D.A.", 0.5)])
def test_a_banking_wing_swings_its_view_sideways(make, model, east):
    metadata = read(picture(make, model, angles("Camera:{}", 0, 0, 30)))
    assert Optics(metadata.camera, metadata.pose).axis == pytest.approx([east, 0, -(0.75**0.5)])


def test_teal_angles_are_relative_to_the_airframe():
    camera = angles("exif:Camera{}", 0, -50)
    assert read(picture("Teledyne FLIR", "Hadron", camera)).pose.yaw is None
    pose = read(picture("Teledyne FLIR", "Hadron", camera | angles("exif:Platform{}", 319, -4))).pose
    assert (pose.yaw, pose.pitch) == pytest.approx((319, -54))


def test_three_zero_angles_mean_not_recorded():
    pose = read(picture(model="FC7303", xmp=dji(0, 0, 0, FlightYawDegree=130))).pose
    assert pose.pitch is None
    assert pose.yaw == 130
    assert pose.accuracy.yaw_deg > 8


@pytest.mark.parametrize(
    ("model", "yaw", "roll", "doubted"),
    [("M3T", 115, 0, True), ("M3T", 90, 0, False), ("M3T", -90, 180, False), ("ZH20T", 115, 0, False)],
)
def test_a_gimbal_that_cannot_pan_is_doubted_when_it_disagrees_with_the_nose(model, yaw, roll, doubted):
    pose = read(picture(model=model, xmp=dji(yaw, -80, roll, FlightYawDegree=90))).pose
    assert pose.yaw == yaw % 360
    assert (pose.accuracy.yaw_deg > 15) == doubted


def test_a_phantom_keeps_its_angles_in_the_maker_note():
    floats = b"".join(struct.pack("<HHIf", tag, 11, 1, {9: -70, 10: 45}.get(tag, 0)) for tag in range(2, 12))
    pose = read(picture(model="FC330", MakerNote=struct.pack("<HHHI4s", 11, 1, 2, 4, b"DJI") + floats)).pose
    assert (pose.yaw, pose.pitch) == (45, -70)


@pytest.mark.parametrize(
    ("make", "xmp"),
    [
        ("DJI", {"drone-dji:GpsLatitude": "+34.5", "drone-dji:GpsLongtitude": "-118.25"}),
        ("Autel Robotics", {"drone:GpsLatitude": "34.5", "drone:GpsLongtitude": "-118.25"}),
        ("Parrot", {"exif:GPSLatitude": "34,30.0N", "exif:GPSLongitude": "118,15,0W"}),
    ],
)
def test_the_position_may_be_in_xmp_alone(make, xmp):
    pose = read(picture(make, xmp=xmp, gps={})).pose
    assert (pose.lat, pose.lon) == HERE


@pytest.mark.parametrize(
    "gps",
    [
        {"GPSLatitude": (0, 0, 0), "GPSLongitude": (0, 0, 0)},
        {"GPSLatitude": (IFDRational(0, 0),) * 3},
        {"GPSLatitude": (34, 30, IFDRational(0, 0))},
        {"GPSLatitude": (500, 0, 0)},
        {"GPSLatitude": (34, 75, 0)},
        {"GPSLongitudeRef": ""},
    ],
)
def test_a_doubtful_position_is_no_fix(gps):
    assert read(picture(gps=FIX | gps)).pose is None


def test_decimal_minutes_need_no_seconds():
    assert read(picture(gps=FIX | {"GPSLatitude": (34, 30.6, IFDRational(0, 0))})).pose.lat == pytest.approx(34.51)


def test_a_void_fix_is_kept_but_not_trusted():
    assert read(picture(gps=FIX | {"GPSStatus": "V"})).pose.accuracy.position_m == 50


@pytest.mark.parametrize(
    ("gps", "xmp", "alt_m"),
    [
        ({"GPSAltitude": 60.0, "GPSAltitudeRef": b"\1"}, {}, -60),
        ({"GPSAltitude": 60.0, "GPSAltitudeRef": b"\0"}, {}, 60),
        ({"GPSAltitude": 0.0}, {}, None),
        ({"GPSAltitude": 117_991_907.0}, {}, None),
        ({"GPSAltitude": 40.0}, dji(RelativeAltitude=40), None),
        ({"GPSAltitude": 40.0}, dji(RelativeAltitude=40, AbsoluteAltitude=340), 340),
    ],
)
def test_only_a_believable_altitude_is_kept(gps, xmp, alt_m):
    assert read(picture(gps=FIX | gps, xmp=xmp)).pose.alt_m == alt_m


@pytest.mark.parametrize(
    ("make", "model", "xmp", "datum"),
    [
        ("DJI", "M3E", dji(RtkFlag=50), Datum.ELLIPSOID),
        ("DJI", "XT2", dji(RtkFlag=0), Datum.SEA_LEVEL),
        ("DJI", "M30T", dji(AltitudeType="RtkAlt"), Datum.SEA_LEVEL),
        ("Autel Robotics", "XT701", {"Camera:VertCS": "ellipsoidal"}, Datum.SEA_LEVEL),
        ("Parrot", "ANAFI Ai", {}, Datum.ELLIPSOID),
        ("Parrot", "AnafiThermal", {}, Datum.SEA_LEVEL),
    ],
)
def test_the_datum_follows_what_the_camera_does_and_not_what_it_says(make, model, xmp, datum):
    assert read(picture(make, model, xmp)).pose.datum is datum


@pytest.mark.parametrize(("status", "laser"), [("Normal", Laser(80)), ("TooFar", None)])
def test_a_laser_range_counts_only_while_the_laser_reports_one(status, laser):
    assert read(picture(xmp=dji(LRFStatus=status, LRFTargetDistance=80))).pose.laser == laser
