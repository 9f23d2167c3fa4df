import struct
import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from inference.media.errors import UnreadableMedia
from inference.media.frame import Modality
from inference.media.header import probe
from inference.media.still import open_still
from tests.inference.pictures import damaged, encode, landscape, texture, with_segments
from tests.shared import sample

KINDS = ["JPEG", "PNG", "TIFF", "WEBP"]
JPEG = encode(landscape())


def difference(left, right):
    return np.abs(np.asarray(left, int) - np.asarray(right, int)).mean()


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_is_recognised_by_content_whatever_its_name(kind, tmp_path):
    path = tmp_path / "holiday.txt"
    path.write_bytes(encode(landscape(), kind))
    frame = open_still(path)
    assert (frame.size_wh, frame.modality, frame.thermal) == ((320, 240), Modality.RGB, None)
    assert difference(frame.pixels, landscape()) < 6


def test_a_dji_mpo_is_a_jpeg():
    path = sample("drone/stills/dji_phantom3_fc300s_nadir_fullsize.jpg")
    with path.open("rb") as file:
        assert probe(file) == "JPEG"
        assert file.tell() == 0
    assert open_still(path).size_wh == Image.open(path).size


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_turned_upright(kind, orientation):
    stored = Image.fromarray(landscape())
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    expected = ImageOps.exif_transpose(stored)
    frame = open_still(encode(landscape(), kind, {ExifTags.Base.Orientation: orientation}))
    assert frame.size_wh == frame.metadata.camera.size_wh == expected.size
    assert difference(frame.pixels, expected) < 6


def test_a_png_whose_tags_follow_its_pixels_has_a_camera_as_upright_as_its_picture():
    png = encode(landscape(), "PNG", {ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "DJI"})
    start = png.index(b"eXIf") - 4
    end = start + 12 + int.from_bytes(png[start : start + 4])
    late, usual = open_still(png[:start] + png[end:-12] + png[start:end] + png[-12:]), open_still(png)
    assert late.size_wh == late.metadata.camera.size_wh == (240, 320)
    assert late.metadata == usual.metadata


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("L", "JPEG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("LA", "PNG"), ("RGBA", "WEBP"), ("1", "PNG")],
)
def test_every_colour_mode_becomes_rgb(mode, kind):
    image = Image.fromarray(landscape()).convert(mode)
    assert difference(open_still(encode(image, kind)).pixels, image.convert("RGB")) < 6


@pytest.mark.parametrize(("dtype", "white", "kind"), [("<u2", 65535, "PNG"), (">u2", 65535, "TIFF"), ("f4", 1, "TIFF")])
def test_a_deep_grey_photo_is_scaled_and_gets_no_readings(dtype, white, kind):
    frame = open_still(encode((texture(320, 240) * white).astype(dtype), kind))
    assert difference(frame.pixels[..., 0], texture(320, 240) * 255) < 1
    assert frame.maybe_thermal
    assert frame.thermal.readings is None


def test_a_float_photo_that_resizing_took_past_black_and_white_is_not_cold_ground():
    stark = Image.fromarray(texture(160, 120).round().astype("f4"))
    resized = np.asarray(stark.resize((320, 240), Image.Resampling.LANCZOS))
    assert resized.min() < 0 < 1 < resized.max()
    frame = open_still(encode(resized, "TIFF"))
    assert difference(frame.pixels[..., 0], resized.clip(0, 1) * 255) < 1
    assert frame.maybe_thermal
    assert frame.thermal.readings is None


def test_melting_snow_with_an_ember_keeps_its_temperatures():
    celsius = texture(320, 240).astype("f4")
    celsius[100:103, 100:103] = 300
    assert open_still(encode(celsius, "TIFF")).thermal.celsius.max() == 300


def test_what_lies_under_transparency_is_not_analysed():
    assert not open_still(encode(Image.new("RGBA", (32, 32), (255, 120, 0, 0)), "PNG")).pixels.any()


@pytest.mark.parametrize(
    ("size_wh", "working_wh"),
    [
        ((1, 1), (1, 1)),
        ((1279, 719), (1279, 719)),
        ((1280, 720), (640, 360)),
        ((1081, 1921), (541, 961)),
        ((4000, 3000), (1000, 750)),
        ((5120, 3), (640, 1)),
    ],
)
def test_a_jpeg_is_decoded_no_larger_than_needed(size_wh, working_wh):
    frame = open_still(encode(landscape(*size_wh)))
    assert frame.pixels.shape[1::-1] == working_wh
    assert frame.full().shape[1::-1] == frame.size_wh == size_wh


def test_a_crop_is_decoded_again_only_for_detail_that_the_working_picture_lacks():
    picture = landscape(2560, 1440)
    frame = open_still(encode(np.rot90(picture), tags={ExifTags.Base.Orientation: 6}))
    assert np.shares_memory(frame.crop((0, 0, 800, 400), 200), frame.pixels)
    assert frame.crop((0, 0, 400, 200), 200).shape == (100, 200, 3)
    detail = frame.crop((1000, 500, 1100, 560), 200)
    assert difference(detail, picture[500:560, 1000:1100]) < 6
    assert np.shares_memory(detail, frame.full())


@pytest.mark.parametrize(("box", "shape"), [((-50, -50, 10, 20), (20, 10)), ((400, 300, 500, 400), (1, 1))])
def test_a_crop_is_clipped_but_never_empty(box, shape):
    assert open_still(JPEG).crop(box, 64).shape[:2] == shape


def claiming_size(width, height):
    at = JPEG.index(b"\xff\xc0") + 5
    return JPEG[:at] + struct.pack(">HH", height, width) + JPEG[at + 4 :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a picture"),
        (encode(landscape(), "GIF"), "not a picture"),
        (JPEG[:40], "truncated"),
        (claiming_size(12_000, 9_000), "100 megapixels"),
        (claiming_size(60_000, 60_000), "100 megapixels"),
    ],
    ids=["empty", "html", "gif", "cut header", "large", "huge"],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("read", [open_still, lambda data: probe(BytesIO(data))], ids=["open_still", "probe"])
def test_the_header_alone_refuses_a_file_and_names_the_cause(read, data, cause):
    with pytest.raises(UnreadableMedia, match=cause):
        read(data)


def test_the_size_limit_can_be_changed():
    with pytest.raises(UnreadableMedia, match="320 x 240"):
        open_still(JPEG, max_pixels=1000)


def test_a_missing_file_is_unreadable(tmp_path):
    with pytest.raises(UnreadableMedia, match="No such file"):
        open_still(tmp_path / "gone.jpg")


def test_probing_loads_no_decoder():
    check = "import sys, inference.media.header; print('cv2' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"], ids=["cut", "cut and closed"])
def test_half_a_picture_is_refused(kind, ending):
    data = encode(landscape(), kind)
    with pytest.raises(UnreadableMedia, match="truncated"):
        open_still(data[: len(data) // 2] + ending)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_copy_that_was_never_filled_in_is_refused(kind):
    data = encode(landscape(), kind)
    with pytest.raises(UnreadableMedia, match="corrupt"):
        open_still(data[: len(data) // 2].ljust(len(data), b"\0"))


STRAY_BYTES = JPEG[:20] + bytes(3) + JPEG[20:]


@pytest.mark.parametrize(
    "data",
    [
        STRAY_BYTES,
        JPEG[:-2] + bytes(30) + JPEG[-2:],
        JPEG + b"trailer",
        with_segments(JPEG, 0xE1, b"Exif\0\0II*\0\xff"),
    ],
    ids=["stray bytes", "padding", "trailer", "broken EXIF"],
)
def test_harmless_flaws_are_tolerated(data):
    assert difference(open_still(data).pixels, landscape()) < 6


def test_a_harmless_flaw_does_not_hide_a_missing_half():
    with pytest.raises(UnreadableMedia, match="truncated"):
        open_still(STRAY_BYTES[: len(JPEG) // 2] + b"\xff\xd9")


SMALL_FILES = [encode(landscape(48, 32), kind, {ExifTags.Base.Orientation: 6}) for kind in KINDS] + [
    encode((texture(16, 12) * 300).astype(dtype), "TIFF") for dtype in ("f4", "u2")
]


@pytest.mark.filterwarnings("ignore:::PIL")
@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.one_of([damaged(data, within) for data in SMALL_FILES for within in (None, 150)]))
def test_a_damaged_file_gives_a_whole_frame_or_a_reason(data):
    try:
        frame = open_still(data, max_pixels=1_000_000)
    except UnreadableMedia:
        return
    assert frame.full().shape == (frame.size_wh[1], frame.size_wh[0], 3)
    assert frame.pixels.dtype == np.uint8


def test_a_raw_dng_is_refused_rather_than_judged_by_its_thumbnail():
    Image.new("RGB", (160, 120), "green").save(raw := BytesIO(), "TIFF", tiffinfo={50706: b"\1\4\0\0"})
    with pytest.raises(UnreadableMedia, match="raw DNG"):
        open_still(raw.getvalue())


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "WEBP"])
def test_a_sequence_is_refused_rather_than_judged_by_its_first_picture(kind):
    first, second = (Image.new("RGB", (64, 48), colour) for colour in ("green", "red"))
    first.save(pages := BytesIO(), kind, save_all=True, append_images=[second])
    with pytest.raises(UnreadableMedia, match="sequence"):
        open_still(pages.getvalue())


def test_a_tiff_may_carry_a_preview():
    picture = Image.new("RGB", (64, 48), "green")
    picture.save(pages := BytesIO(), "TIFF", save_all=True, append_images=[picture.reduce(4)])
    assert open_still(pages.getvalue()).size_wh == (64, 48)
