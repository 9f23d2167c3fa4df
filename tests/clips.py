"""Small videos and their subtitles, made for the test that needs them."""

import shutil
import subprocess
from datetime import datetime, timedelta
from fractions import Fraction

import av
import cv2
import numpy as np

from tests.shared import unavailable

SIZE_WH = (160, 96)
START = datetime(2025, 8, 1, 14, 0, 0)  # noqa: DTZ001 - subtitles give no zone
FASTSTART = {"movflags": "faststart"}
FRAGMENTED = {"movflags": "frag_keyframe+empty_moov"}


def landscape(seed=0, size_wh=SIZE_WH):
    """Coloured hills and hollows, different for each seed."""
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 9 * size_wh[0] // size_wh[1], 3), np.uint8)
    return cv2.resize(coarse, size_wh, interpolation=cv2.INTER_CUBIC)


def hover(at_s, size_wh=SIZE_WH):
    """One view, swaying a little."""
    return np.roll(landscape(0, size_wh), round(3 * np.sin(2 * at_s)), axis=1)


def write_clip(
    path,
    seconds=4,
    scene=hover,
    rate=15,
    gop=15,
    b_frames=2,
    codec="libx264",
    pix_fmt="yuv420p",
    times=None,
    muxer=None,
    tuning="",
    full_range=False,
):
    """`scene` gives the RGB picture at a time. `times` replaces the even rate; `tuning` is for x264 or x265."""
    tick = 1 / Fraction(rate) if times is None else Fraction(1, 90_000)
    times = [Fraction(index) / rate for index in range(round(seconds * rate))] if times is None else times
    settings = f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes={b_frames}:b-adapt=0:{tuning}".rstrip(":")
    if codec == "libx265":
        settings += ":log-level=none:pools=none:frame-threads=1"
    with av.open(str(path), "w", options=muxer or {}) as container:
        options = {"preset": "ultrafast", f"{codec[3:]}-params": settings, "threads": "1"}
        stream = container.add_stream(codec, rate, options, time_base=tick)
        stream.height, stream.width = scene(0).shape[:2]
        stream.pix_fmt, stream.codec_context.color_range = pix_fmt, 2 if full_range else 1
        for at_s in times:
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(scene(float(at_s))), "rgb24")
            frame = picture.reformat(format=pix_fmt, dst_color_range="JPEG" if full_range else "MPEG", threads=1)
            frame.pts, frame.time_base = round(at_s / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def northward(at_s):
    """About 11 m/s, 100 m up, looking north and down."""
    return {"lat": 40 + at_s * 1e-4, "lon": -8.0, "yaw": 0.0, "pitch": -60.0}


def write_srt(path, seconds=4, flight=northward, per_second=5, first_s=0):
    """In the Matrice 30's dialect. `flight` gives None for a lost cue, and no "yaw" for a drone that logs no angles."""
    cues = []
    for index in range(round(seconds * per_second)):
        if (fix := flight(at_s := index / per_second)) is None:
            continue
        text = (
            f"{START + timedelta(seconds=at_s):%Y-%m-%d %H:%M:%S.%f}"[:-3]
            + f"\n[focal_len: {fix.get('focal', 24):.2f}] [latitude: {fix['lat']:.6f}] [longitude: {fix['lon']:.6f}] "
            + f"[rel_alt: {fix.get('height', 100):.3f} abs_alt: 600.000] "
            + (f"[gb_yaw: {fix['yaw']:.1f} gb_pitch: {fix['pitch']:.1f} gb_roll: 0.0] " if "yaw" in fix else "")
        )
        span = " --> ".join(_stamp(first_s + at_s + step / per_second) for step in (0, 1))
        cues.append(f"{len(cues) + 1}\n{span}\n{text}\n\n")
    path.write_text("".join(cues))
    return path


def _stamp(seconds):
    return f"{datetime.min + timedelta(seconds=seconds):%H:%M:%S,%f}"[:-3]  # noqa: DTZ901


def ffmpeg_command(*arguments):
    if not shutil.which("ffmpeg"):
        unavailable("ffmpeg")
    return ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]


def ffmpeg(*arguments):
    """The last argument is the file to write, and is returned."""
    subprocess.run(ffmpeg_command(*arguments), check=True)
    return arguments[-1]


def cut_off(path, share):
    """As a loss of power leaves it."""
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share) | 1])
    return path
