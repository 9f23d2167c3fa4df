"""The child's side of a StreamReader: connects, decodes, judges the picture, and connects again."""

import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import av
import numpy as np
import simplejpeg  # type: ignore[import-untyped]
from av.container import InputContainer
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from inference.media.decoding import Pixels
from inference.media.header import MAX_PIXELS
from inference.media.video.source import Codec
from inference.media.video.view import pixel_aspect, to_pixels
from inference.stream.connection import StreamError, connect
from inference.stream.inbox import BEHIND_S, Arrival, Inbox
from inference.stream.report import Report, Shot, StreamState

FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 8
SHOT_EVERY_S = 0.25
REPORT_EVERY_S = 0.5
FROZEN_S = 6
GLANCE_WH = (128, 72)
CODING_NOISE = 3  # levels: a picture that is encoded over and over does not come out quite the same


def watch(url: str, listen: bool) -> Iterator[Report]:
    retry_s = FIRST_RETRY_S
    while True:
        try:
            with connect(url, listen) as container:
                for report in _follow(container):
                    retry_s = FIRST_RETRY_S if report.shot else retry_s
                    yield report
        except (av.FFmpegError, StreamError) as error:
            yield Report(StreamState.DOWN, _reason(error))
        time.sleep(FIRST_RETRY_S if listen else retry_s)  # a drone that finds nobody listening may not try again
        retry_s = min(2 * retry_s, LONGEST_RETRY_S)


def _follow(container: InputContainer) -> Iterator[Report]:
    stream = next((stream for stream in container.streams.video if stream.codec_context), None)
    if stream is None:
        raise StreamError("The stream holds no video that can be decoded.")
    decoder = Codec(stream.codec_context.name, stream.codec_context.extradata, MAX_PIXELS).new_decoder()
    inbox, judge = Inbox(), Judge(time.monotonic())
    threading.Thread(target=_receive, args=(container, stream, inbox), daemon=True).start()
    reported_at = 0.0
    while (arrival := inbox.take(REPORT_EVERY_S)) or not inbox.ended:
        frames = _decode(decoder, arrival, hurry=inbox.lag_s() > BEHIND_S) if arrival else []
        now = time.monotonic()
        shot = judge.shot_of(frames[-1], now, pixel_aspect(decoder.sample_aspect_ratio)) if frames else None
        if shot or now - reported_at >= REPORT_EVERY_S:
            reported_at = now
            yield Report(*judge.status(now, inbox.shedding), shot)
    raise StreamError(inbox.ended)


def _receive(container: InputContainer, stream: VideoStream, inbox: Inbox) -> None:
    """Empties the socket however slow the decoder is. Otherwise the backlog would build up unseen, at the sender."""
    reason = "The stream ended."
    try:
        for packet in container.demux(stream):
            if packet.size:
                inbox.put(packet, time.monotonic())
    except av.FFmpegError as error:
        reason = _reason(error)
    finally:
        inbox.end(reason)


def _decode(decoder: VideoCodecContext, arrival: Arrival, hurry: bool) -> list[av.VideoFrame]:
    arrival.packet.pts = round(arrival.at * 1000)  # comes out on the frame, however long the decoder holds it
    if arrival.follows_gap:
        decoder.flush_buffers()
    decoder.skip_frame = "NONREF" if hurry else "DEFAULT"
    try:
        return decoder.decode(arrival.packet)
    except av.FFmpegError:  # radio links lose packets, and the next keyframe mends the picture
        return []


class Judge:
    """Tells a live picture from a frozen one."""

    def __init__(self, now: float) -> None:
        self._looked_at = self._changed_at = now
        self._reference: Pixels | None = None
        self._small, self._large = VideoReformatter(), VideoReformatter()

    def shot_of(self, frame: av.VideoFrame, now: float, aspect: float) -> Shot | None:
        if self._reference is not None and now - self._looked_at < SHOT_EVERY_S:
            return None
        self._looked_at = now
        glance = to_pixels(frame, GLANCE_WH, self._small).mean(axis=2).astype(np.uint8)
        # Against the picture that last counted as new, so that a slow change adds up.
        if self._reference is None or np.abs(glance.astype(np.int16) - self._reference).max() > CODING_NOISE:
            self._reference, self._changed_at = glance, now
        if now - self._changed_at > FROZEN_S:
            return None
        pixels = to_pixels(frame, (round(frame.width * aspect), frame.height), self._large)
        age = timedelta(seconds=time.monotonic() - frame.pts / 1000 if frame.pts else 0)
        received_at = datetime.now(UTC) - age
        return Shot(simplejpeg.encode_jpeg(pixels, quality=90, colorsubsampling="420"), received_at)

    def status(self, now: float, shedding: bool) -> tuple[StreamState, str]:
        if now - self._looked_at > FROZEN_S:
            cause = "Decoding cannot keep up with the stream." if shedding else "No picture can be decoded."
            return StreamState.FROZEN, cause
        if self._reference is None:
            return StreamState.CONNECTING, "Waiting for a keyframe."
        if self._looked_at - self._changed_at > FROZEN_S:
            return StreamState.FROZEN, "The picture has stopped changing."
        return StreamState.LIVE, "Decoding cannot keep up, so pictures are skipped." if shedding else ""


def _reason(error: Exception) -> str:
    """FFmpeg's whole message quotes the address. The name of the error alone does not."""
    if isinstance(error, av.ExitError | TimeoutError):
        return "The stream is not sending."
    if isinstance(error, av.FFmpegError):
        return f"The stream cannot be read: {error.strerror}."
    return str(error)
