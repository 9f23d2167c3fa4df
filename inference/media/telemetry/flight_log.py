"""A DJI flight log as CSV, from AirData or Litchi. Columns are found by name, and their units read from it.

The plain "pitch" and "roll" columns are the aircraft's. They say nothing about a camera on a gimbal.
"""

import math
from statistics import median

from inference.media.errors import UnreadableMedia
from inference.media.metadata.rotation import turn_between
from inference.media.telemetry.fix import METRES_PER_FOOT, Fix, bearing, position
from inference.media.telemetry.numbers import read_number, uses_decimal_comma
from inference.media.telemetry.table import LATITUDE, LONGITUDE, Column, Table, find_header, read_table
from inference.media.telemetry.timeline import read_timeline

METRES_PER = {"m": 1, "meters": 1, "metres": 1, "ft": METRES_PER_FOOT, "feet": METRES_PER_FOOT}

_HEIGHT = ("heightabovetakeoff", "osdheight", "ascent", "relativealtitude", "relalt", "height")
_ALTITUDE = ("altitudeabovesealevel", "osdaltitude", "absolutealtitude", "absalt", "alt")
_LITCHI_ONLY = ("isflying", "istakingvideo", "ultrasonicheight", "gimbalpitchraw")

Values = list[float | None]


def looks_like_flight_log(text: str) -> bool:
    return find_header(text) is not None


def read_flight_log(text: str) -> list[Fix]:
    log = _Log(read_table(text))
    table = log.table
    if not table.rows:
        raise UnreadableMedia("The flight log has a header but no rows.")
    places = log.positions(table.find(*LATITUDE), table.find(*LONGITUDE))
    homes = log.positions(table.find("homelatitude", "homelat"), table.find("homelongitude", "homelon"))
    altitude = table.find(*_ALTITUDE)
    altitudes, heights = log.metres(altitude), log.metres(_height_column(table, altitude))
    headings = log.numbers(table.find("compassheading", "osdyaw", "heading", "yaw"), limit=360)
    yaws, pitches, rolls = log.gimbal_yaws(headings), log.gimbal("pitch"), log.gimbal("roll")
    recording = table.cells(table.find("isvideo", "istakingvideo", "cameraisvideo"))
    return [
        Fix(
            offset_s=offset_s,
            clock=clock,
            lat=places[row][0],
            lon=places[row][1],
            alt_m=altitudes[row],
            height_m=heights[row],
            home_lat=homes[row][0],
            home_lon=homes[row][1],
            yaw=bearing(yaws[row]),
            pitch=pitches[row],
            roll=rolls[row],
            heading=bearing(headings[row]),
            recording=cell.text.lower() in ("1", "1.0", "true", "yes") if (cell := recording[row]) else None,
        )
        for row, (offset_s, clock) in enumerate(read_timeline(table, log.decimal_comma))
    ]


def _height_column(table: Table, altitude: Column | None) -> Column | None:
    """A bare "altitude" is above take-off in Litchi's logs, and may be above sea level in anyone else's."""
    height, bare = table.find(*_HEIGHT), table.find("altitude")
    if height or altitude or not bare:
        return height
    if table.find(*_LITCHI_ONLY) or any(column.title == "time(millisecond)" for column in table.columns):
        return bare
    unit = bare.unit or "meters"
    raise table.error(
        bare,
        "does not say what it is measured from. "
        f'Name it "height_above_takeoff({unit})" or "altitude_above_seaLevel({unit})".',
    )


class _Log:
    """Reads whole columns, in the file's own number format."""

    def __init__(self, table: Table) -> None:
        self.table = table
        coordinates = table.cells(table.find(*LATITUDE)) + table.cells(table.find(*LONGITUDE))
        self.decimal_comma = uses_decimal_comma(coordinates)
        if not any(cell and not cell.text.lstrip("-").isdigit() for cell in coordinates):
            self._refuse_split_numbers()

    def numbers(self, column: Column | None, limit: float = math.inf, scale: float = 1) -> Values:
        values: Values = []
        for cell in self.table.cells(column):
            values.append(value := round(read_number(cell, self.decimal_comma) * scale, 9) if cell else None)
            if cell and value and abs(value) > limit:
                raise cell.error(f"is outside -{limit:g} to {limit:g}. Check the column's name and its decimal mark.")
        return values

    def positions(self, lat: Column | None, lon: Column | None) -> list[tuple[float, float] | tuple[None, None]]:
        return list(map(position, self.numbers(lat, limit=90), self.numbers(lon, limit=180)))

    def metres(self, column: Column | None) -> Values:
        if column and column.unit not in METRES_PER:
            raise self.table.error(column, 'does not say whether it is in feet or metres. Add "(feet)" or "(meters)".')
        return self.numbers(column, scale=METRES_PER[column.unit] if column else 1)

    def gimbal(self, axis: str) -> Values:
        if tenths := self.table.find(f"gimbal{axis}raw"):
            return self.numbers(tenths, limit=360, scale=0.1)
        names = ("gimbalheading", "gimbalyaw") if axis == "yaw" else (f"gimbal{axis}",)
        return self.numbers(self.table.find(*names), limit=360)

    def gimbal_yaws(self, headings: Values) -> Values:
        """Litchi's is read from north by some and from the nose by others. A camera mostly looks ahead, which tells."""
        yaws = self.gimbal("yaw")
        pairs = [(yaw, nose) for yaw, nose in zip(yaws, headings, strict=True) if yaw is not None and nose is not None]
        if not pairs or not self.table.find("gimbalyawraw"):
            return yaws
        if median(turn_between(yaw, nose) for yaw, nose in pairs) <= median(turn_between(yaw, 0) for yaw, _ in pairs):
            return yaws
        return [None if yaw is None or nose is None else yaw + nose for yaw, nose in zip(yaws, headings, strict=True)]

    def _refuse_split_numbers(self) -> None:
        for line, cells in self.table.rows:
            if any(cells[len(self.table.columns) :]):
                raise UnreadableMedia(
                    f"Line {line} has {len(cells)} values for {len(self.table.columns)} columns: commas seem to mark "
                    "both decimals and columns. Save the log with semicolons between the columns."
                )
