"""The subtitle file that a drone writes beside a video: SRT from DJI, SRT or ASS from Autel."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from inference.media.errors import UnreadableMedia
from inference.media.telemetry.cue import read_cue
from inference.media.telemetry.fix import Fix

_TIME = r"(\d{1,3}):(\d\d):(\d\d(?:[,.]\d{1,6})?)"
_SRT_START = re.compile(rf"{_TIME}\s*-->\s*[\d:,.]*")
_ASS_START = re.compile(rf"Dialogue:[^,]{{0,40}},{_TIME},")
_UNTIMED_START = re.compile(r"(?:^|(?<=[\r\n]))[ \t]*\d+[ \t]*[\r\n]")
_UNTIMED_CONTENT = re.compile(r"\[latitude\s*:|GPS\s*\(")

Cue = tuple[float | None, str]  # seconds into the video, text


def looks_like_subtitles(text: str) -> bool:
    timed = _SRT_START.search(text) or _ASS_START.search(text)
    return bool(timed or (_UNTIMED_START.search(text) and _UNTIMED_CONTENT.search(text)))


def read_subtitles(text: str, step_s: float = 0) -> list[Fix]:
    return read_cues(_cues(text), step_s)


def read_cues(cues: Iterable[Cue], step_s: float = 0) -> list[Fix]:
    """Cues that follow another by less than `step_s` are passed over."""
    fixes = [replace(read_cue(cue), offset_s=offset_s) for offset_s, cue in _thinned(cues, step_s)]
    if all(fix == Fix(fix.offset_s) for fix in fixes):
        raise UnreadableMedia("The subtitles hold no drone telemetry: no cue has a position, a height or a clock.")
    return _in_degrees(_timed_by_clock(fixes))


def _thinned(cues: Iterable[Cue], step_s: float) -> Iterator[Cue]:
    last_s = None
    for offset_s, cue in cues:
        if offset_s is None or last_s is None or abs(offset_s - last_s) >= step_s:
            last_s = offset_s
            yield offset_s, cue


def _cues(text: str) -> Iterator[Cue]:
    start = next((start for start in (_SRT_START, _ASS_START) if start.search(text)), None)
    if start is None:
        yield from ((None, cue) for cue in _UNTIMED_START.split(text) if cue.strip())
        return
    for found, following in pairwise(chain(start.finditer(text), [None])):  # one at a time: a long flight has many
        assert found
        (hours, minutes, seconds), end = found.groups(), following.start() if following else None
        cue = text[found.end() : end].replace("\\N", "\n")
        yield round(int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".")), 6), cue


def _timed_by_clock(fixes: list[Fix]) -> list[Fix]:
    start = next((fix.clock for fix in fixes if fix.clock), None)
    return [
        replace(fix, offset_s=(fix.clock - start).total_seconds())
        if fix.offset_s is None and fix.clock and start
        else fix
        for fix in fixes
    ]


def _in_degrees(fixes: list[Fix]) -> list[Fix]:
    """Some firmware writes radians. Read as degrees, every such flight lies in open sea off West Africa."""
    if not all(_could_be_radians(fix.lat, fix.lon) for fix in fixes):
        return fixes

    def converted(fix: Fix) -> Fix:
        (lat, lon), (home_lat, home_lon) = _degrees(fix.lat, fix.lon), _degrees(fix.home_lat, fix.home_lon)
        return replace(fix, lat=lat, lon=lon, home_lat=home_lat, home_lon=home_lon)

    return list(map(converted, fixes))


def _could_be_radians(lat: float | None, lon: float | None) -> bool:
    return abs(lat or 0) <= math.pi / 2 and abs(lon or 0) <= math.pi


def _degrees(lat: float | None, lon: float | None) -> tuple[float | None, float | None]:
    if lat is None or lon is None or not _could_be_radians(lat, lon):
        return lat, lon
    return math.degrees(lat), math.degrees(lon)
