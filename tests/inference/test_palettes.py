import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from inference.media.frame import Modality
from inference.media.still import open_still
from inference.media.thermal.palettes import PALETTES
from tests.inference.pictures import encode, landscape, texture, with_heat
from tests.shared import sample

HEAT = (texture(640, 480) * 255).astype(np.uint8)
SMALL_FIRE = with_heat(texture(640, 480) * 30, 225, radius=6).astype(np.uint8)
IRON = PALETTES[0].colours
MUTED_RAINBOW = PALETTES[-1]  # its blue and green are those of sky and grass, so it may be left open
EVERY_PALETTE = pytest.mark.parametrize("palette", PALETTES, ids=lambda palette: palette.name)


def with_overlay(picture, colours):
    cv2.putText(picture, "CAM 2  34.5 C", (10, 40), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (255, 255, 255), 3)
    picture[100:356, -30:-10] = colours[::-1, None]
    return picture


@EVERY_PALETTE
def test_a_palette_is_turned_back_into_intensity_through_jpeg_and_an_overlay(palette):
    frame = open_still(encode(with_overlay(palette.colours[HEAT], palette.colours), quality=70))
    assert frame.thermal.palette == palette.name
    assert frame.thermal.certain or palette is MUTED_RAINBOW
    assert np.median(np.abs(frame.thermal.intensity.astype(int) - HEAT)) <= 6
    assert frame.thermal.readings is None


@EVERY_PALETTE
def test_a_small_fire_on_cold_ground_stays_the_hottest_thing(palette):
    intensity = open_still(encode(palette.colours[SMALL_FIRE], quality=85)).thermal.intensity
    assert intensity[98:103, 198:203].mean() > 180 > intensity[200:].max()


def test_a_field_that_is_all_orange_in_iron_is_not_flame():
    frame = open_still(encode(IRON[150 + HEAT // 4]))
    assert (frame.modality, frame.maybe_thermal) == (Modality.THERMAL, False)


def test_a_fire_at_night_is_not_thermal():
    glow = with_heat(texture(640, 480) * 10, 245, radius=60).astype(np.uint8)
    assert open_still(encode(cv2.applyColorMap(glow, cv2.COLORMAP_HOT)[..., ::-1])).thermal is None


@pytest.mark.parametrize("colour", ["orange", "skyblue", "forestgreen", "darkred"])
def test_one_plain_colour_proves_nothing(colour):
    assert open_still(encode(Image.new("RGB", (640, 480), colour))).modality == Modality.RGB


@pytest.mark.parametrize(
    "name",
    [
        "dji_h20n_oblique_lrf_zoom8.jpg",
        "dji_h20t_nadir_lrf_forest.jpg",
        "dji_m2ea_hot.jpg",
        "dji_m2ea_nadir.jpg",
        "flame3_m2ea_willamette_00001.palette.jpg",
        "flame3_m30t_sycan_00006_clipped.palette.jpg",
    ],
)
@pytest.mark.parametrize("quality", [60, 95])
def test_a_real_palette_picture_is_recognised_without_its_metadata(name, quality):
    frame = open_still(encode(open_still(sample(f"drone/thermal/{name}")).pixels, quality=quality))
    assert (frame.modality, frame.maybe_thermal) == (Modality.THERMAL, False)


@pytest.mark.parametrize("pattern", ["field/*/*.jpg", "scenes/val/*/*.jpg", "drone/thermal/*.rgb.jpg"])
def test_no_real_photograph_is_taken_for_thermal(pattern):
    assert {open_still(path).modality for path in sample(".").glob(pattern)} == {Modality.RGB}


@pytest.mark.parametrize(("size_wh", "guess"), [((640, 512), Modality.THERMAL), ((640, 480), Modality.RGB)])
def test_grey_alone_is_left_open(size_wh, guess):
    frame = open_still(encode(np.dstack([cv2.resize(HEAT, size_wh)] * 3)))
    assert (frame.modality, frame.maybe_thermal, frame.thermal.polarity_known) == (guess, True, False)


def test_a_described_polarity_is_believed():
    frame = open_still(encode(~HEAT, "PNG", {ExifTags.Base.ImageDescription: "BlackHot"}))
    assert (frame.maybe_thermal, frame.thermal.palette, frame.thermal.polarity_known) == (False, "black-hot", True)
    assert (frame.thermal.intensity == HEAT).all()


@pytest.mark.parametrize(("picture", "palette"), [(SMALL_FIRE, "white-hot"), (~SMALL_FIRE, "black-hot")])
def test_a_fire_suggests_the_polarity_without_settling_it(picture, palette):
    thermal = open_still(encode(picture, "PNG")).thermal
    assert (thermal.palette, thermal.polarity_known) == (palette, False)
    assert (thermal.intensity == SMALL_FIRE).all()


def test_a_picture_declared_thermal_in_an_unknown_palette_still_has_an_intensity():
    frame = open_still(encode(landscape()), modality=Modality.THERMAL)
    assert (frame.modality, frame.thermal.palette, frame.thermal.polarity_known) == (Modality.THERMAL, None, False)
