"""A file whose container can still be read."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import cached_property
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import av

from inference.media.errors import UnreadableMedia
from inference.media.video.damage import Damage
from inference.media.video.demuxing import demuxer, main_picture, read_only
from inference.media.video.source import Codec, Coded
from inference.media.video.view import pixel_aspect

MOST_READ_ERRORS = 100  # in a row
FIRST_PICTURE_WITHIN = 600  # packets
CLOCK_PROBES = 32
LONGEST_HOLE_S = 600  # a longer step in a transport stream's clock is a new clock, not lost pictures


class Demuxed:
    caveat = ""

    def __init__(self, path: Path, kind: str, cut_off: bool, max_pixels: int) -> None:
        self._path, self._kind, self._size = path, kind, path.stat().st_size
        self._open_files = ExitStack()
        try:
            self._reopen()
            context = self._stream.codec_context
            if context.width * context.height > max_pixels:
                size, limit = f"{context.width} x {context.height} pixels", f"{max_pixels / 1e6:g} megapixels"
                raise UnreadableMedia(f"The video is {size}, over the limit of {limit}.")
            self.codec = Codec(context.name, context.extradata, max_pixels)
            self.cut_off = cut_off or self._index_outruns_file()
            self.created_at = _creation_time(self._container.metadata.get("creation_time", ""))
            self.has_subtitles = any(stream.name == "mov_text" for stream in self._container.streams.subtitles)
            self.pixel_aspect = pixel_aspect(self._stream.sample_aspect_ratio)
            self._tick_s = float(self._stream.time_base or 0)
            self._origin = self._stream.start_time or 0
            self.rotation = self._read_rotation()
            self._clock_jumps = kind == "TS" and self._probe_for_jumps()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._open_files.close()

    @cached_property
    def duration_s(self) -> float:
        """From the last pictures themselves: the header of a cut-off file promises more than is there."""
        promised_s = (self._stream.duration or 0) * self._tick_s
        return max((coded.at_s + coded.duration_s for coded in self.read(promised_s, Damage())), default=0.0)

    def read(self, from_s: float, damage: Damage) -> Iterator[Coded]:
        # A seek in a transport stream lands between keyframes, and in a cut-off file perhaps on nothing.
        back_s = 0.0
        while from_s - back_s > 0 and not self._clock_jumps:
            with suppress(av.FFmpegError):
                self._container.seek(self._origin + int((from_s - back_s) / self._tick_s), stream=self._stream)
                pictures = self._timed(damage)
                first = next((each for each in pictures if each.packet.is_keyframe or each.floor_s > from_s), None)
                if first and first.packet.is_keyframe and first.at_s <= from_s:
                    return chain([first], pictures)
            back_s = 2 * back_s + 1
        self._reopen()
        return self._timed(damage)

    def _reopen(self) -> None:
        """The one sure way back to the first packet."""
        self.close()
        self._container = self._open_files.enter_context(demuxer(self._path, self._kind))
        self._stream = main_picture(self._container)
        self._stream.codec_context.thread_count = 1
        read_only(self._container, self._stream)

    def _timed(self, damage: Damage) -> Iterator[Coded]:
        shift_s, due_s = 0.0, None
        for packet, is_last in self._packets():
            duration_s = (packet.duration or 0) * self._tick_s
            stamp = packet.pts if packet.dts is None else packet.dts
            floor_s = (due_s or 0.0) if stamp is None else (stamp - self._origin) * self._tick_s + shift_s
            if due_s is not None and self._clock_jumps and not -1 < floor_s - due_s < LONGEST_HOLE_S:
                shift_s, floor_s = shift_s + due_s - floor_s, due_s
            at_s = floor_s if packet.pts is None else (packet.pts - self._origin) * self._tick_s + shift_s
            if due_s is not None and abs(floor_s - due_s) > 1:
                damage.note(*sorted((due_s, floor_s)))
                packet.is_corrupt = not packet.is_keyframe  # what it refers to is lost
            if is_last and self.cut_off and (packet.is_corrupt or self._kind == "TS"):
                return
            if packet.is_corrupt:
                damage.note(at_s)
            due_s = floor_s + duration_s
            yield Coded(packet, round(at_s, 6), round(min(floor_s, at_s), 6), duration_s)
        if due_s is not None and self._gave_up and not self.cut_off:
            damage.note(due_s, max((self._stream.duration or 0) * self._tick_s, due_s + 1))

    def _packets(self) -> Iterator[tuple["av.Packet[Any]", bool]]:
        held, errors = None, 0
        while errors < MOST_READ_ERRORS:
            try:
                for packet in self._container.demux(self._stream):
                    if packet.size:
                        if held is not None:
                            yield held, False
                        held, errors = packet, 0
                break
            except av.FFmpegError:
                errors += 1
        self._gave_up = errors > 0
        if held is not None:
            yield held, True

    def _index_outruns_file(self) -> bool:
        index = self._stream.index_entries
        return self._kind != "TS" and len(index) > 0 and index[-1].pos + index[-1].size > self._size

    def _read_rotation(self) -> int:
        """PyAV shows it only on a frame from the stream's own decoder."""
        decoder = self._stream.codec_context
        keyframes = (packet for packet, _ in islice(self._packets(), FIRST_PICTURE_WITHIN) if packet.is_keyframe)
        for packet in keyframes if self._kind != "TS" else ():
            with suppress(av.FFmpegError):
                for frame in decoder.decode(packet) or decoder.decode(None):
                    return frame.rotation
            decoder.flush_buffers()
        return 0

    def _probe_for_jumps(self) -> bool:
        """Transport streams get joined end to end. Such a file cannot be searched by time, only read from its start."""
        stamps: list[float] = []
        for step in range(CLOCK_PROBES):
            with suppress(av.FFmpegError):
                self._container.seek(self._size * step // CLOCK_PROBES, unsupported_byte_offset=True)
                stamps += [packet.dts * self._tick_s for packet, _ in islice(self._packets(), 1) if packet.dts]
        steps_s = sorted(later - earlier for earlier, later in pairwise(stamps)) or [0]
        return steps_s[0] < -1 or steps_s[-1] > LONGEST_HOLE_S + 4 * steps_s[len(steps_s) // 2]


def _creation_time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    return time if time.tzinfo and 2000 < time.year < 2200 else None  # an unset clock says 1904 or 1970
