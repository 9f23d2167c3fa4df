import cv2
import numpy as np
import pytest

from inference.media.frame import Modality
from inference.media.still import open_still
from inference.media.visibility import why_unseen
from tests.inference.pictures import encode, ground, landscape
from tests.shared import sample

FIELDS = landscape(640, 480)


def plain(colour, noise=2, size_hw=(480, 640)):
    return np.clip(np.random.default_rng(0).normal(colour, noise, (*size_hw, 3)), 0, 255).astype(np.uint8)


def snow_with_tracks():
    return cv2.line(plain((232, 236, 242)), (100, 0), (400, 480), (150, 160, 180), 3)


CASES = {
    "fields": (FIELDS, None),
    "dusk": (FIELDS // 3, None),
    "calm water": (plain((30, 80, 120)), None),
    "snow": (snow_with_tracks(), None),
    "mostly sky": (np.vstack([plain((140, 180, 235))[:420], FIELDS[:60]]), None),
    "a strip one pixel high": (FIELDS[:1], None),
    "night": (FIELDS // 12, "too dark"),
    "lens cap": (plain(3), "too dark"),
    "lens cap at a thermal sensor's size": (plain(3, size_hw=(512, 640)), "too dark"),
    "one lamp at night": (cv2.circle(plain(3), (300, 200), 9, (255, 200, 90), -1), "too dark"),
    "glare": (cv2.convertScaleAbs(FIELDS, alpha=12), "washed out"),
    "inside a cloud": (plain(190), "washed out"),
    "inside brown smoke": (plain((170, 140, 110)), "washed out"),
    "inside a cloud, darker at one side": (plain(190) - np.linspace(0, 25, 640, dtype=np.uint8)[:, None], "washed out"),
    "out of focus": (cv2.GaussianBlur(FIELDS, (0, 0), 5), "blurred"),
    "far out of focus": (cv2.GaussianBlur(FIELDS, (0, 0), 20), "blurred"),
    "fast pan": (cv2.blur(FIELDS, (25, 1)), "blurred"),
    "fast tilt": (cv2.blur(FIELDS, (1, 25)), "blurred"),
}


@pytest.mark.parametrize(("picture", "reason"), CASES.values(), ids=CASES)
def test_a_frame_that_cannot_be_judged_says_why(picture, reason):
    assert why_unseen(open_still(encode(picture, quality=90))) == reason


def test_cold_even_ground_is_judgeable_in_thermal():
    assert why_unseen(open_still(encode(ground(2, variation=0.5), "TIFF"))) is None
    assert why_unseen(open_still(encode(plain(8)[..., 0]), modality=Modality.THERMAL)) is None


def test_a_dead_thermal_feed_is_not():
    assert why_unseen(open_still(encode(plain(0, noise=0)), modality=Modality.THERMAL)) == "too dark"


@pytest.mark.parametrize("pattern", ["drone/stills/*.jpg", "drone/thermal/*.*[fg]", "field/no_fire/drone-clear*"])
def test_real_drone_pictures_are_judgeable(pattern):
    assert {why_unseen(open_still(path)) for path in sample(".").glob(pattern)} == {None}
