"""When the picture was taken. Most cameras write local time and no zone, and some write UTC the same way."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from inference.media.metadata.makers import Maker
from inference.media.metadata.tags import Tags, as_number

_XMP_TIMES = ("exif:DateTimeOriginal", "xmp:CreateDate", "photoshop:DateCreated")
_DATE_AND_TIME = re.compile(r"(20\d\d)[:-](\d\d)[:-](\d\d)[T ](\d\d:\d\d.*)")  # an unset clock says 1970 or 1980
_ZONE_STEP = timedelta(minutes=15)
_WIDEST_ZONE = timedelta(hours=14)
_CLOCK_DRIFT = timedelta(minutes=2)


def read_clock(tags: Tags) -> datetime | None:
    """The camera's own clock, aware only if the file gives an offset for it."""
    xmp_times = [time for name in _XMP_TIMES if (time := _parse(tags.text(name)))]
    clock = _parse(tags.text("DateTimeOriginal")) or next(iter(xmp_times), None)
    if clock is None:
        return None
    if fraction := re.fullmatch(r"[0-9]+", tags.text("SubsecTimeOriginal") or ""):
        clock = clock.replace(microsecond=int(fraction[0][:6].ljust(6, "0")))
    with_offset = _parse(f"{clock:%Y-%m-%dT%H:%M:%S}{tags.text('OffsetTimeOriginal') or ''}")
    for stamp in filter(None, (with_offset, *xmp_times)):
        # An editor's date carries the editor's zone, so an offset counts only beside the same time of day.
        if stamp.tzinfo and abs(stamp - clock.replace(tzinfo=stamp.tzinfo)) <= _CLOCK_DRIFT:
            return clock.replace(tzinfo=stamp.tzinfo)
    return clock


def capture_time(clock: datetime | None, tags: Tags, maker: Maker, zone: tzinfo | None) -> datetime | None:
    if clock and clock.tzinfo:
        return clock
    if gps := _gps_time(tags, maker):
        return _in_zone_implied_by(gps, clock) if clock else gps
    return in_zone(clock, UTC if maker.clock_is_utc else zone) if clock else None


def in_zone(time: datetime, zone: tzinfo | None) -> datetime | None:
    if time.tzinfo:
        return time
    return time.replace(tzinfo=zone) if zone else None


def _in_zone_implied_by(gps: datetime, clock: datetime) -> datetime:
    """The clock with its offset from GPS time; or GPS time itself, if no zone explains the difference."""
    ahead = clock.replace(tzinfo=UTC) - gps
    offset = round(ahead / _ZONE_STEP) * _ZONE_STEP
    if abs(offset) > _WIDEST_ZONE or abs(ahead - offset) > _CLOCK_DRIFT:
        return gps
    return clock.replace(tzinfo=timezone(offset))


def _gps_time(tags: Tags, maker: Maker) -> datetime | None:
    midnight, parts = _parse(f"{tags.text('GPSDateStamp')} 00:00Z"), tags.raw("GPSTimeStamp")
    if midnight and isinstance(parts, tuple):
        match [as_number(part) for part in parts]:
            case [float(hours), float(minutes), float(seconds)] if 0 <= hours < 24 and max(minutes, seconds) < 61:
                return midnight + timedelta(hours=hours, minutes=max(minutes, 0), seconds=max(seconds, 0))
    written = _parse(tags.text(*maker.named("UTCAtExposure"), "exif:GPSTimeStamp"))
    return in_zone(written, UTC) if written else None


def _parse(text: str | None) -> datetime | None:
    match = _DATE_AND_TIME.fullmatch(text or "")
    try:
        return datetime.fromisoformat(match.expand(r"\1-\2-\3T\4")) if match else None
    except ValueError:
        return None
