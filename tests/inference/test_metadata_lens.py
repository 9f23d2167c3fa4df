import pytest

from tests.inference.drones import dji, picture, read

THERMAL = (640, 512)
DEWARP = dji(
    DewarpData="2018-09-07;3650,3650,-4,24,-0.26,0.11,0.001,0,-0.03",
    CalibratedFocalLength=3666,
    CalibratedOpticalCenterX=2736,
    CalibratedOpticalCenterY=1824,
)


@pytest.mark.parametrize(
    ("camera", "focal_px"),
    [
        ({"model": "M4T", "size": THERMAL, "FocalLengthIn35mmFilm": 40}, 758),
        ({"model": "M30T", "size": (1280, 1024), "FocalLength": 9.1}, 1517),
        ({"model": "MAVIC2-ENTERPRISE-ADVANCED", "size": THERMAL}, 758),
        ({"model": "FLIR", "size": THERMAL, "FocalLength": 19.0, "FocalPlaneXResolution": 3.84}, 1118),
        ({"model": "FLIR", "size": (336, 256), "FocalLength": 6.8}, 400),
        ({"model": "FC7303", "size": (400, 300), "FocalLengthIn35mmFilm": 24}, 277),
        ({"model": "FC7303", "size": (400, 225), "FocalLengthIn35mmFilm": 24}, 277),
        ({"model": "FC7303", "size": (400, 300), "FocalLengthIn35mmFilm": 24, "DigitalZoomRatio": 2.0}, 555),
        ({"model": "FC7303", "size": (400, 300), "FocalLengthIn35mmFilm": 24, "DigitalZoomRatio": 0.0}, 277),
        ({"make": "Autel Robotics", "size": THERMAL, "FocalLength": 13.0, "DigitalZoomRatio": 4.0}, 4333),
        ({"make": "Teledyne FLIR", "size": THERMAL, "xmp": {"exif:HorizontalFOV": "320/10"}}, 1116),
        ({"make": "Sony", "FocalLength": 18.0, "FocalPlaneXResolution": 2540.0, "ExifImageWidth": 3600}, 200),
    ],
)
def test_the_focal_length_is_in_pixels_of_this_picture(camera, focal_px):
    assert read(picture(**camera)).camera.lens.focal_xy[0] == pytest.approx(focal_px, abs=1)


@pytest.mark.parametrize("size", [(684, 456), (684, 385), (608, 456)])
def test_a_calibration_is_scaled_to_a_resized_or_cropped_picture(size):
    lens = read(picture(xmp=DEWARP, size=size, ExifImageWidth=size[0])).camera.lens
    assert lens.focal_xy == (456.25, 456.25)
    assert lens.centre_offset_xy == (-0.5, 3)
    assert lens.radial == (-0.26, 0.11, -0.03)


def test_a_picture_that_the_camera_straightened_is_not_straightened_again():
    lens = read(picture(xmp=DEWARP | {"drone-dji:DewarpFlag": 1}, size=(684, 456))).camera.lens
    assert (lens.source, lens.radial) == ("calibration", (0, 0, 0))


def test_a_thermal_picture_ignores_the_colour_cameras_calibration():
    assert read(picture(xmp=DEWARP, size=THERMAL, FocalLength=13.5)).camera.lens.focal_xy == (1125, 1125)


def test_a_calibration_far_from_the_nominal_lens_is_ignored():
    assert read(picture(xmp=DEWARP, FocalLengthIn35mmFilm=160)).camera.lens.source == "35 mm equivalent"


def test_a_colour_picture_shrunk_to_a_thermal_size_keeps_its_own_lens():
    shrunk = picture(model="M30T", size=THERMAL, FocalLength=4.4, FocalLengthIn35mmFilm=24)
    assert read(shrunk).camera.lens.source == "35 mm equivalent"


@pytest.mark.parametrize(("size", "doubted"), [((400, 300), False), ((300, 300), True), ((300, 400), True)])
def test_a_picture_cropped_or_turned_by_an_editor_is_doubted(size, doubted):
    edited = picture(size=size, FocalLengthIn35mmFilm=24, ExifImageWidth=4000, ExifImageHeight=3000)
    assert (read(edited).camera.lens.focal_error > 0.3) == doubted


def test_an_unknown_lens_and_a_misreported_zoom_are_marked_as_doubtful():
    assert read(picture("Acme")).camera.lens.focal_error >= 0.3
    assert read(picture("Parrot", "Anafi", DigitalZoomRatio=2.0)).camera.lens.focal_error >= 0.3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (400, 300)), (3, (400, 300)), (6, (300, 400))])
def test_the_size_is_that_of_the_upright_picture(kind, orientation, size):
    metadata = read(picture(kind=kind, orientation=orientation))
    assert metadata.camera.size_wh == size
    assert metadata.pose.lat == 34.5
