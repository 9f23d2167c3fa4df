"""Where a video starts in its telemetry. Subtitles count from that start, but a flight log counts from take-off."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from inference.media.errors import UnreadableMedia
from inference.media.telemetry.fix import Fix

SLACK_S = 3.0
CLOCK_SLACK_S = 30.0  # between a camera's clock and the log's
UNPLACEABLE = (
    "Nothing shows where in the flight log the video starts. "
    "Give the video's capture time, or cut the log down to the recording."
)


@dataclass(frozen=True)
class Telemetry:
    fixes: list[Fix]
    is_flight_log: bool


def aligned(telemetry: Telemetry, duration_s: float, cut_off: bool, started_at: datetime | None) -> list[Fix]:
    """The fixes, with offsets from the video's start. A video that is `cut_off` was longer than `duration_s`."""
    timed = [(fix.offset_s, fix) for fix in telemetry.fixes if fix.offset_s is not None]
    if not timed:
        raise UnreadableMedia("It has no times.")
    first_s, last_s = timed[0][0], timed[-1][0]
    if telemetry.is_flight_log:
        start_s = _start_in_log(timed, duration_s, cut_off, started_at)
    elif first_s > SLACK_S and last_s > duration_s + SLACK_S:
        start_s = first_s  # a long recording is split into files, and the subtitles of each count on
    else:
        return telemetry.fixes
    return [replace(fix, offset_s=offset_s - start_s) for offset_s, fix in timed]


def _start_in_log(
    timed: list[tuple[float, Fix]], duration_s: float, cut_off: bool, started_at: datetime | None
) -> float:
    runs = [[offset_s for offset_s, _ in run] for on, run in groupby(timed, lambda row: row[1].recording) if on]
    spans = [(run[0], run[-1] - run[0]) for run in runs] or [(timed[0][0], timed[-1][0] - timed[0][0])]
    fitting = [
        start_s
        for start_s, length_s in spans
        if abs(length_s - duration_s) <= SLACK_S or (runs and cut_off and length_s > duration_s)
    ]
    by_clock_s = _start_by_clock(timed, started_at)
    if by_clock_s is not None:
        starts = (start_s for start_s in fitting if abs(start_s - by_clock_s) <= CLOCK_SLACK_S)
        # Some recorders stamp a file when they close it. One that is cut off was never closed.
        ends = (start_s for start_s in fitting if abs(start_s + duration_s - by_clock_s) <= CLOCK_SLACK_S)
        return next(starts, by_clock_s if cut_off or not runs else next(ends, by_clock_s))
    if len(fitting) != 1:
        raise UnreadableMedia(UNPLACEABLE)
    return fitting[0]


def _start_by_clock(timed: list[tuple[float, Fix]], started_at: datetime | None) -> float | None:
    for offset_s, fix in timed:
        if started_at and fix.clock and fix.clock.tzinfo:
            start_s = offset_s + (started_at - fix.clock).total_seconds()
            return start_s if timed[0][0] - CLOCK_SLACK_S <= start_s <= timed[-1][0] else None
    return None
