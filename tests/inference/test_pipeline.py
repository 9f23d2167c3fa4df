"""The shipped models on real pictures. The floors are far below the measured figures: they catch breakage."""

from dataclasses import replace
from functools import cache
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from inference.analysis import Sensitivity, Verdict
from inference.batch import Batch
from inference.media.metadata import Overrides
from inference.media.still import open_still
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import SHIPPED_PACKAGES
from inference.serving.skyline import skyline_windows
from tests.shared import sample

FIRE = "field/fire/aerial-fire_018.jpg"


@cache
def pipeline():
    return Pipeline(PipelineOptions(streams=2))


def analyse(source, **options):
    return pipeline().analyse(open_still(source, **options))


def saved(image, kind="JPEG", **options):
    image.save(encoded := BytesIO(), kind, **options)
    return encoded.getvalue()


def alert_share(paths):
    return np.mean([result.verdict == Verdict.ALERT for _, result in Batch(pipeline()).run(paths)])


@pytest.mark.parametrize(("pattern", "least"), [("aerial-fire", 0.9), ("drone-smoke", 0.85), ("tower-smoke", 0.35)])
def test_field_fires_alert(pattern, least):
    assert alert_share(sorted(sample("field/fire").glob(f"{pattern}_*"))[::3]) >= least


def test_field_pictures_without_fire_stay_quiet():
    assert alert_share(sorted(sample("field/no_fire").iterdir())[::6]) <= 0.06


def test_only_the_real_fires_among_the_thermal_files_alert():
    files = [path for path in sorted(sample("drone/thermal").iterdir()) if path.suffix != ".json"]
    alerting = [path.name for path, result in Batch(pipeline()).run(files) if result.verdict == Verdict.ALERT]
    assert alerting == [path.name for path in files if path.name.startswith("flame3")]
    assert len(alerting) == 6


def test_a_sunlit_field_in_an_iron_palette_is_not_flame_even_without_its_metadata():
    plain = Image.fromarray(np.asarray(Image.open(sample("drone/thermal/dji_m2ea_nadir.jpg"))))
    analysis = analyse(saved(plain))
    assert (analysis.modality, analysis.verdict) == ("thermal", "clear")


@pytest.mark.parametrize(
    "paint",
    [np.asarray, np.invert, lambda grey: cv2.applyColorMap(grey, cv2.COLORMAP_INFERNO)[..., ::-1]],
    ids=["white-hot", "black-hot", "inferno"],
)
def test_a_thermal_fire_alerts_in_any_palette_with_no_invented_temperature(paint):
    grey = np.asarray(Image.open(sample("thermal/images/train/fcdnet_0402.jpg")).convert("L"))
    analysis = analyse(saved(Image.fromarray(paint(grey))))
    assert (analysis.modality, analysis.verdict) == ("thermal", "alert")
    assert {(each.label, each.peak_c) for each in analysis.detections} == {("heat", None)}


@pytest.mark.parametrize("name", ["deepfire_0841", "firedataset_0374"])
def test_an_underexposed_fire_that_looks_like_a_palette_is_not_called_clear(name):
    dark = Image.open(sample(f"scenes/train/fire/{name}.jpg")).point(lambda level: 255 * (level / 255) ** 2.2)
    assert analyse(saved(dark, quality=92)).verdict != "clear"


def test_the_red_core_of_a_red_hot_picture_is_its_hottest_part():
    picture = np.full((512, 640, 3), 90, np.uint8)
    picture[200:230, 300:330] = 255, 0, 0
    assert open_still(saved(Image.fromarray(picture))).thermal.intensity[215, 315] == 255


def test_a_picture_stored_sideways_or_in_another_format_gets_the_same_boxes():
    image = Image.open(sample(FIRE)).resize((1280, 960))
    exif = Image.Exif()
    exif[0x0112] = 6
    first, *others = (
        analyse(data).detections[0].box
        for data in (saved(image), saved(image, "PNG"), saved(image.rotate(90, expand=True), exif=exif))
    )
    assert others == [pytest.approx(first, abs=60)] * 2


def test_a_black_frame_is_not_called_clear_ground():
    pose = Overrides(lat=39.2, lon=-8.4, height_m=100, yaw=0, pitch=-90, hfov=60)
    analysis = analyse(saved(Image.new("RGB", (1280, 720), (4, 2, 6))), overrides=pose)
    assert (analysis.unseen, analysis.footprint) == ("too dark", None)


@pytest.mark.parametrize("size_wh", [(1, 1), (3000, 2), (2, 3000), (33, 47)])
def test_no_shape_of_picture_breaks_it(size_wh):
    assert analyse(saved(Image.new("RGB", size_wh, "green"), "PNG")).size_wh == size_wh


class Rigged:
    """A model that gives one answer whatever it is shown, or fails."""

    def __init__(self, session, logit=None):
        self.card, self.logit = session.card, logit

    def run(self, pixels):
        if self.logit is None:
            raise RuntimeError("device lost")
        return [np.float32(self.logit), np.full((1, 14, 14), self.logit, np.float32)], (0, 0)


@pytest.mark.parametrize(
    ("stage", "logit", "verdict"),
    [("classifier", -20, "alert"), ("verifier", -20, "review"), ("verifier", None, "alert")],
)
def test_no_stage_silently_vetoes_another(stage, logit, verdict):
    real = pipeline().visible
    findings = replace(real, **{stage: Rigged(getattr(real, stage), logit)}).look(open_still(sample(FIRE)))
    assert Verdict.worst(each.verdict for each in findings.detections) == verdict


def test_a_small_flame_in_a_4k_frame_is_boxed_and_so_is_a_second_one():
    flames = [each.box for each in analyse(sample("field/fire/small-flame_003.jpg")).detections if each.label == "fire"]
    for x, y in ((1620, 520), (3350, 590)):
        assert any(left < x < right and top < y < bottom for left, top, right, bottom in flames)


def test_higher_sensitivity_never_asks_for_more_evidence():
    for role in (("rgb", "verify"), ("thermal", "classify")):
        limits = pipeline().sessions[role].card.thresholds
        alerts, reviews = ([limits[f"{kind}_{level}"] for level in Sensitivity] for kind in ("alert", "review"))
        assert alerts == sorted(alerts, reverse=True)
        assert all(np.less(reviews, alerts))


def test_the_skyline_is_searched_only_where_there_is_one():
    pixels = np.full((360, 640, 3), 60, np.uint8)
    assert skyline_windows(pixels, (1920, 1080)) == []
    pixels[:120] = 220
    windows = skyline_windows(pixels, (1920, 1080))
    assert (windows[0][0], windows[-1][2]) == (0, pytest.approx(1920))
    assert all(top < 360 < bottom for _, top, _, bottom in windows)


def test_the_shipped_packages_fit_in_60_mb():
    assert 10e6 < sum(path.stat().st_size for path in SHIPPED_PACKAGES.glob("*/*")) <= 60e6


def test_a_ring_of_fire_is_located_at_its_hottest_point_with_its_area_on_the_ground():
    celsius = np.full((512, 640), 20, np.float32)
    cv2.circle(celsius, (320, 256), 100, 300, 6)
    celsius[253:260, 417:424] = 500
    hfov = 2 * np.degrees(np.arctan(0.32))  # pixels of 0.1 m
    pose = Overrides(lat=0, lon=10, height_m=100, yaw=0, pitch=-90, hfov=hfov)
    (ring,) = analyse(saved(Image.fromarray(celsius), "TIFF", compression="raw"), overrides=pose).detections

    assert (ring.location.lon - 10) * 111_320 == pytest.approx(10, abs=0.5)
    assert ring.area_m2 == pytest.approx((celsius > 100).sum() / 100, rel=0.03)
