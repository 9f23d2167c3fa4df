import json

import numpy as np
import pytest
import rasterio
from hypothesis import given, settings
from PIL import ExifTags

from inference.media.errors import UnreadableMedia
from inference.media.frame import Modality
from inference.media.still import open_still
from inference.serving.hotspots import find_hotspots
from tests.inference.pictures import (
    PLANCK,
    damaged,
    dji_rjpeg,
    encode,
    flir_container,
    flir_rjpeg,
    ground,
    landscape,
    with_heat,
    with_segments,
)
from tests.shared import sample

SCENE = with_heat(ground(), 120)


def sixty_fourths(raw):
    return raw / 64 - 273.15


def tlinear(raw):
    return raw * 0.04 - 273.15


@pytest.mark.parametrize(
    ("name", "to_celsius", "approximate"),
    [
        ("dji_h20n_oblique_lrf_zoom8.jpg", sixty_fourths, True),
        ("dji_m2ea_hot.jpg", sixty_fourths, True),
        ("dji_m2ea_nadir.jpg", sixty_fourths, True),
        ("dji_m30t_iirp_superres_no_gps.jpg", sixty_fourths, True),
        ("dji_m3t_iirp_no_gps.jpg", sixty_fourths, True),
        ("dji_h20t_nadir_lrf_forest.jpg", None, False),
        ("dji_m30t_girp_no_gps.jpg", None, False),
        ("dji_xt2_flir_rjpeg.jpg", float, True),
        ("flir_tau2_rjpeg.jpg", float, True),
        ("dji_xt2_tlinear.tiff", tlinear, False),
        ("flir_duo_pro_r_tlinear_zero_gps.tiff", tlinear, False),
        ("flir_vue_pro_gain0_not_radiometric.tiff", None, False),
        ("micasense_altum_centikelvin.tif", lambda raw: raw / 100 - 273.15, False),
        ("dji_m2ea_hot.sdk_celsius.tif", float, False),
        ("flame3_m2ea_willamette_00001.celsius.tiff", float, False),
        ("flame3_m30t_sycan_00006_clipped.celsius.tiff", float, False),
    ],
)
def test_real_files_give_their_expected_readings(name, to_celsius, approximate):
    facts = json.loads(sample("drone/thermal/expected.json").read_text())[name]
    expected = facts.get("dji_raw") or facts.get("pixels") or facts["flir"]["apparent_celsius_planck_only"]
    frame = open_still(sample(f"drone/thermal/{name}"))
    thermal, readings = frame.thermal, frame.thermal.readings

    assert (frame.modality, frame.maybe_thermal) == (Modality.THERMAL, False)
    assert frame.size_wh == (facts["width"], facts["height"])
    assert list(readings.shape) == list(thermal.intensity.shape) == expected["shape"]
    assert np.percentile(readings, [0, 50, 100]) == pytest.approx(
        [(to_celsius or float)(expected[key]) for key in ("min", "median", "max")], abs=0.02
    )
    assert readings[tuple(expected["argmax_xy"][::-1])] == readings.max()
    assert (thermal.approximate, thermal.saturated) == (approximate, name.startswith("flame3"))
    assert thermal.relative_only == (thermal.celsius is None) == (to_celsius is None)
    assert (json.loads(json.dumps(thermal.summary()))["max_c"] is None) == thermal.relative_only


def test_a_thermal_jpeg_without_readings_is_known_by_its_metadata():
    frame = open_still(sample("drone/geolocation/skydio_x2_thermal.jpg"))
    assert (frame.modality, frame.maybe_thermal, frame.thermal.readings) == (Modality.THERMAL, False, None)


@pytest.mark.parametrize(
    "container",
    [
        flir_container(SCENE),
        flir_container(SCENE, order="<"),
        flir_container(SCENE, pack=lambda counts: encode(counts, "PNG")),
        flir_container(SCENE, pack=lambda counts: encode(counts.byteswap(), "PNG")),
    ],
    ids=["big-endian", "little-endian", "PNG", "byte-swapped PNG"],
)
def test_every_layout_of_a_flir_block_gives_the_same_temperatures(container):
    assert np.abs(open_still(flir_rjpeg(container)).thermal.celsius - SCENE).max() < 0.05


def test_broken_planck_constants_leave_the_counts():
    thermal = open_still(flir_rjpeg(flir_container(SCENE, planck=PLANCK | {"r2": 0}))).thermal
    assert thermal.relative_only
    assert thermal.counts.argmax() == SCENE.argmax()


def test_a_dji_frame_is_turned_with_its_picture():
    thermal = open_still(dji_rjpeg(SCENE, tags={ExifTags.Base.Orientation: 6})).thermal
    assert np.abs(thermal.celsius - np.rot90(SCENE, -1)).max() < 0.05


@pytest.mark.parametrize("parameters", [b"\xff\xd2\xd1\xffhirp" + bytes(248), b"\xaa\x55\x12\x06" * 64, b""])
def test_a_dji_frame_of_unknown_scale_gets_no_temperatures(parameters):
    assert open_still(dji_rjpeg(SCENE, parameters)).thermal.relative_only


def test_a_dji_frame_is_found_in_app4_too():
    counts = (SCENE * 30 + 3000).astype("<u2")
    assert (open_still(with_segments(encode(landscape()), 0xE4, counts.tobytes())).thermal.counts == counts).all()


@pytest.mark.parametrize("gap", [np.nan, np.inf, -9999, np.finfo(np.float32).max])
def test_gaps_in_a_mosaic_are_neither_hot_nor_cold(gap):
    celsius = ground()
    celsius[:100] = gap
    summary = open_still(encode(celsius, "TIFF")).thermal.summary()
    assert 17 < summary["min_c"] < summary["max_c"] < 23


def test_a_mosaic_that_is_all_gaps_is_refused():
    with pytest.raises(UnreadableMedia, match="no valid values"):
        open_still(encode(np.full((8, 8), np.nan, np.float32), "TIFF"))


def geotiff(path, crs="EPSG:32629", dtype="float32", unit=None, band=None):
    height, width = SCENE.shape
    grid = {"crs": crs, "transform": rasterio.Affine(0.5, 0, 550_000, 0, -0.5, 4_340_000)}
    with rasterio.open(path, "w", driver="GTiff", width=width, height=height, count=1, dtype=dtype, **grid) as file:
        file.write(SCENE.astype(dtype), 1)
        file.units, file.descriptions = (unit,), (band,)
    return path


@pytest.mark.parametrize(
    ("says", "cause"),
    [
        ({"crs": "EPSG:32629+5773"}, "vertical coordinate system"),
        ({"unit": "Metre"}, "unit is a length"),
        ({"unit": "ft", "dtype": "int16"}, "unit is a length"),
        ({"band": "DSM"}, "band is named"),
    ],
)
def test_an_elevation_model_that_says_so_is_refused_unless_the_sender_knows_better(says, cause, tmp_path):
    path = geotiff(tmp_path / "a.tif", **says)
    with pytest.raises(UnreadableMedia, match=f"elevation model.*{cause}"):
        open_still(path)
    assert open_still(path, modality=Modality.THERMAL).thermal.readings is not None


@pytest.mark.parametrize("says", [{}, {"band": "LWIR"}, {"crs": "EPSG:32629+5773", "unit": "Celsius"}])
def test_a_thermal_mosaic_is_not_taken_for_an_elevation_model(says, tmp_path):
    assert (open_still(geotiff(tmp_path / "a.tif", **says)).thermal.celsius == SCENE).all()


def test_float_kelvin_is_not_taken_for_a_frame_full_of_fire():
    assert np.abs(open_still(encode(SCENE + 273.15, "TIFF")).thermal.celsius - SCENE).max() < 0.01


def test_unlabelled_counts_are_not_guessed_to_be_centikelvin():
    frame = open_still(encode(((SCENE + 273.15) * 100).astype(np.uint16), "TIFF"))
    assert frame.thermal.relative_only
    assert frame.maybe_thermal


def test_the_sender_can_say_that_a_file_is_not_thermal():
    frame = open_still(dji_rjpeg(SCENE), modality=Modality.RGB)
    assert (frame.modality, frame.thermal) == (Modality.RGB, None)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=200)
@given(damaged(flir_container(SCENE[:16, :20])) | damaged(flir_container(SCENE[:16, :20]), within=240))
def test_a_damaged_flir_block_never_costs_the_picture(container):
    frame = open_still(flir_rjpeg(container))
    assert frame.pixels.shape == (256, 320, 3)
    assert all(0 <= hotspot.score <= 1 for hotspot in find_hotspots(frame, mop_up=True))


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=60)
@given(damaged(np.full((120, 160), 19_000, "<u2").tobytes()), damaged(np.float32([25, 5, 0.95, 0.5, 25]).tobytes()))
def test_a_damaged_dji_block_never_costs_the_picture(counts, parameters):
    frame = open_still(with_segments(with_segments(encode(landscape()), 0xE4, parameters), 0xE3, counts))
    assert frame.pixels.shape == (240, 320, 3)
    assert all(0 <= hotspot.score <= 1 for hotspot in find_hotspots(frame, mop_up=True))
