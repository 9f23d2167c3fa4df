"""1080p30 H.264 at 20 Mbit/s with a keyframe each second, and its subtitles."""

from contextlib import closing
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache
from io import BytesIO

import av
import cv2
import numpy as np

from inference.geo.earth import Place
from monitor.bench.inputs.frames import camera_of, view
from monitor.bench.site import PATIENCE_S
from monitor.exercise.world.patrol import pose_of

SIZE_WH, RATE, BITS_A_SECOND = (1920, 1080), 30, 20_000_000
MIDNIGHT = datetime(2025, 8, 1)  # noqa: DTZ001 - subtitles give no zone
CUE = (
    "{number}\n{start} --> {end}\n{clock}\n[focal_len: 27.70] [latitude: {lat:.6f}] [longitude: {lon:.6f}] "
    "[rel_alt: {height_m:.3f} abs_alt: 600.000] [gb_yaw: {yaw:.1f} gb_pitch: {pitch:.1f} gb_roll: 0.0]\n\n"
)


class Camera:
    """Films a second at a time. Only two seconds are ever encoded, one with fire and one without."""

    def __init__(self, target: BytesIO | str, container: str) -> None:
        self._target, self._index = av.open(target, "w", container, timeout=PATIENCE_S), 0
        with av.open(BytesIO(_two_seconds()), "r") as source:
            self._stream = self._target.add_stream_from_template(source.streams.video[0])
            self._packets = [bytes(packet) for packet in source.demux() if packet.size]
        self._target.start_encoding()

    def close(self) -> None:
        self._target.close()

    def film(self, is_burning: bool) -> None:
        for content in self._packets[RATE:] if is_burning else self._packets[:RATE]:
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.duration = self._stream, Fraction(1, RATE), 1
            packet.pts, packet.dts, packet.is_keyframe = self._index, self._index, self._index % RATE == 0
            self._target.mux(packet)
            self._index += 1


def clip(seconds: int) -> bytes:
    """Fire shows in the last second only."""
    with closing(Camera(file := BytesIO(), "mp4")) as camera:
        for second in range(seconds):
            camera.film(second == seconds - 1)
    return file.getvalue()


def subtitles(seconds: int, fire: Place) -> bytes:
    """A cue for each frame, as a Matrice 30 writes them, of a drone that hovers in sight of the fire."""
    pose = pose_of(camera_of(True), fire)
    moments = [MIDNIGHT + timedelta(seconds=index / RATE) for index in range(seconds * RATE + 1)]
    stamps = [f"{moment:%H:%M:%S,%f}"[:-3] for moment in moments]
    return "".join(
        CUE.format(number=index + 1, start=stamps[index], end=end, clock=f"{moment:%Y-%m-%d %H:%M:%S.%f}"[:-3], **pose)
        for index, (moment, end) in enumerate(zip(moments, stamps[1:], strict=False))
    ).encode()


def padded(video: bytes, length: int) -> bytes:
    """With a `free` box, which players pass over."""
    spare = length - len(video)
    return video + spare.to_bytes(4) + b"free" + np.random.default_rng(0).bytes(spare - 8)


@cache
def _two_seconds() -> bytes:
    settings = f"keyint={RATE}:min-keyint={RATE}:scenecut=0:bframes=0"
    with av.open(file := BytesIO(), "w", "mp4") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "superfast", "x264-params": settings})
        (stream.width, stream.height), stream.bit_rate = SIZE_WH, BITS_A_SECOND
        for index in range(2 * RATE):
            sway = 4 * np.sin(index / RATE * 2 * np.pi)
            onto = np.array([[1.52, 0, sway - 12], [0, 1.52, sway - 7]])
            picture = np.asarray(cv2.warpAffine(view(index >= RATE), onto, SIZE_WH), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return file.getvalue()
