"""The text of one subtitle cue, in any dialect: a file may change dialect half way through.

A recording that loses power stops mid-word, so a number counts only if something follows it.
"""

import re
from datetime import datetime

from inference.media.telemetry.fix import METRES_PER_FOOT, Fix, bearing, position

_NUMBER = r"[-+]?\d{1,9}+(?:\.\d++)?+"
_NAMED = re.compile(r"\b([a-z_]++) *: *([-+]?\d{1,9}+(?:[.,]\d++)?+)(?=[\]\s,])")
_HEIGHT = re.compile(rf"(?<![\w.])(?:BAROMETER *:|Hb *:|ReH *:|H[ :]) *({_NUMBER})(?: ?(m|M|ft?)\b|(?=[\s,]))")
_GROUP = re.compile(r"\b(GPS|RTK|HOME|[FG]\.PRY) *\(([^()]*)\)")
_MEMBER = re.compile(rf"\s*+(?:([NSEW]) *+:? *+)?({_NUMBER})(\D*+)")
_CLOCK = re.compile(r"(\d{4})[-./](\d\d?)[-./](\d\d?)[ T]+(\d\d?):(\d\d):(\d\d)(?:[.,](\d{1,6})(?:,(\d{3}))?)?")
_ZOOM = re.compile(rf"DZOOM +({_NUMBER})(?=[\s,])")

Member = tuple[str, float | None, str]  # compass point, value, unit
_ABSENT: Member = ("", None, "")


def read_cue(text: str) -> Fix:
    named = {name: float(value.replace(",", ".")) for name, value in _NAMED.findall(text)}
    groups = {name: _members(inside) for name, inside in _GROUP.findall(text)}
    gps, home, gimbal, aircraft = (groups.get(name, [_ABSENT] * 3) for name in ("GPS", "HOME", "G.PRY", "F.PRY"))
    gps = groups.get("RTK", gps)

    if "latitude" in named:
        lat, lon = position(named["latitude"], named.get("longitude", named.get("longtitude")))
    else:
        lat, lon = _position(gps, lat_first=gps[2][2] == "M")  # only the Matrice writes "M", and latitude first
    home_lat, home_lon = _position(home, lat_first=gps[2][2] == "M")
    # Where DJI counts satellites, Autel writes an altitude.
    doubtful_alt = named.get("altitude", gps[2][1] if gps[0][0] and gps[2][2] == "m" else None)
    return Fix(
        clock=_clock(text),
        lat=lat,
        lon=lon,
        alt_m=named.get("abs_alt", doubtful_alt),
        alt_doubtful="abs_alt" not in named and doubtful_alt is not None,
        height_m=named.get("rel_alt", _height(text)),
        home_lat=home_lat,
        home_lon=home_lon,
        pitch=named.get("gb_pitch", gimbal[0][1]),
        roll=named.get("gb_roll", gimbal[1][1]),
        yaw=bearing(named.get("gb_yaw", gimbal[2][1])),
        heading=bearing(aircraft[2][1]),
        focal_35mm=_focal_length(text, named),
        zoom=_zoom(text, named),
    )


def _members(inside: str) -> list[Member]:
    matches = (_MEMBER.fullmatch(part) for part in inside.replace(".-", ".").split(","))  # Autel: -117.-9605
    members = [(match[1] or "", float(match[2]), match[3].strip()) if match else _ABSENT for match in matches]
    return [*members, _ABSENT, _ABSENT]


def _position(members: list[Member], lat_first: bool) -> tuple[float, float] | tuple[None, None]:
    first, second = (-abs(value) if value and point in ("S", "W") else value for point, value, _ in members[:2])
    if point := members[0][0]:
        lat_first = point in ("N", "S")
    lat, lon = (first, second) if lat_first else (second, first)
    return position(lon, lat) if abs(lat or 0) > 90 else position(lat, lon)


def _height(text: str) -> float | None:
    if match := _HEIGHT.search(text):
        return float(match[1]) * (METRES_PER_FOOT if match[2] in ("f", "ft") else 1)
    return None


def _focal_length(text: str, named: dict[str, float]) -> float | None:
    """Older firmware writes tenths, "240"; newer writes "24.00". The size cannot tell, as zoom lenses reach 240."""
    if not (value := named.get("focal_len")):
        return None
    return value if re.search(r"focal_len *: *\d+[.,]\d", text) else value / 10


def _zoom(text: str, named: dict[str, float]) -> float | None:
    match = _ZOOM.search(text)
    ratio = float(match[1]) if match else named.get("dzoom_ratio", 0)
    return (ratio / 10_000 if ratio >= 10_000 else ratio) or None


def _clock(text: str) -> datetime | None:
    if not (match := _CLOCK.search(text)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    microsecond = int(((match[7] or "") + (match[8] or "")).ljust(6, "0")[:6])
    try:
        return datetime(year, month, day, hour, minute, second, microsecond)  # noqa: DTZ001 - cues give no zone
    except ValueError:
        return None
