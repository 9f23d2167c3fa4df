"""Dates and times as logs and spreadsheets write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from inference.media.telemetry.table import Cell

_FIX = "Format the column as YYYY-MM-DD hh:mm:ss, or use the log as it was exported."
_YEAR_LAST = re.compile(r"(\d\d?)([-./])(\d\d?)\2\d{2,4}\b")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet's days have no zone
_NO_DATE = datetime.min  # noqa: DTZ901


def read_clocks(cells: Sequence[Cell | None]) -> list[datetime | None]:
    day_first = _day_comes_first([cell for cell in cells if cell])
    return [_clock(cell, day_first) if cell else None for cell in cells]


def _day_comes_first(cells: Sequence[Cell]) -> bool:
    doubtful = None
    for cell in cells:
        if match := _YEAR_LAST.match(cell.text):
            first, second = int(match[1]), int(match[3])
            if second > 12:
                return False
            if first > 12 or match[2] == ".":  # nobody who writes dates with dots puts the month first
                return True
            if first != second:
                doubtful = doubtful or cell
    if doubtful:
        raise doubtful.error(f"could have the day or the month first. {_FIX}")
    return False


def _clock(cell: Cell, day_first: bool) -> datetime:
    try:
        clock = _parse(cell.text, day_first)
    except (ValueError, ArithmeticError, OSError) as error:
        raise cell.error(f"is not a date and time. {_FIX}") from error
    return clock.replace(tzinfo=UTC) if clock.tzinfo is None and cell.column.unit == "utc" else clock


def _parse(text: str, day_first: bool) -> datetime:
    if _NUMBER.fullmatch(text):
        return _from_count(float(text.replace(",", ".")))
    if ":" not in text:
        raise ValueError("no time of day")
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    day_first = day_first and bool(_YEAR_LAST.match(text))
    clock = parser.parse(text, default=_NO_DATE, dayfirst=day_first, tzinfos=_zone)
    if clock.year == _NO_DATE.year:
        raise ValueError("no date")
    return clock.astimezone(UTC) if clock.tzinfo else clock


def _zone(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError("an abbreviation does not name one zone")
    return offset_s


def _from_count(count: float) -> datetime:
    """Spreadsheet days, Unix seconds or Unix milliseconds: for any year with drones, their sizes are far apart."""
    if 36_000 < count < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(milliseconds=round(count * 86_400_000))
    for per_second in (1, 1000):
        if 1e9 < count / per_second < 5e9:
            return datetime.fromtimestamp(count / per_second, UTC)
    raise ValueError("not a count of days or seconds")
