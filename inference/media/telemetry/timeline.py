"""When each row of a flight log was recorded."""

from dataclasses import replace
from datetime import MAXYEAR, MINYEAR, datetime, timedelta

from inference.media.errors import UnreadableMedia
from inference.media.telemetry.clocks import read_clocks
from inference.media.telemetry.numbers import read_number
from inference.media.telemetry.table import Cell, Table

SECONDS_PER = {"millisecond": 0.001, "milliseconds": 0.001, "ms": 0.001, "s": 1, "sec": 1, "second": 1, "seconds": 1}
LONGEST_LOG_S = 7 * 86_400

_ELAPSED = ("time", "osdflytime", "elapsed", "offset")
_CLOCK = ("datetime", "timestamp", "customupdatetime", "time")

Moment = tuple[float | None, datetime | None]


def read_timeline(table: Table, decimal_comma: bool) -> list[Moment]:
    """Seconds into the log and the clock, for each row."""
    elapsed = next((column for column in table.columns if column.name in _ELAPSED and column.unit in SECONDS_PER), None)
    offsets = [_seconds(cell, decimal_comma) if cell else None for cell in table.cells(elapsed)]
    cells = _clock_cells(table)
    clocks = read_clocks(cells)
    known = [(clock, cell) for clock, cell in zip(clocks, cells, strict=True) if clock and cell]
    if not known:
        if elapsed is None:
            raise UnreadableMedia('The log has no times. It needs a "time(millisecond)" or a "datetime(utc)" column.')
        return [(offset, None) for offset in offsets]

    for clock, cell in known:
        if (clock.tzinfo is None) != (known[0][0].tzinfo is None):
            raise cell.error("and the first row differ in whether they give a time zone. Give one in all rows.")
    times = [clock for clock, _ in known]
    whole_minutes = all(time.second == time.microsecond == 0 for time in times)
    if elapsed:
        moments: list[Moment] = list(zip(offsets, clocks, strict=True))
        return _with_seconds_restored(moments) if whole_minutes else moments
    if whole_minutes and len(set(times)) < len(times):
        raise known[0][1].error("has lost its seconds. Format the column as YYYY-MM-DD hh:mm:ss and save it again.")
    start = min(times)
    return [((clock - start).total_seconds() if clock else None, clock) for clock in clocks]


def _seconds(cell: Cell, decimal_comma: bool) -> float:
    seconds = round(read_number(cell, decimal_comma) * SECONDS_PER[cell.column.unit], 6)
    if abs(seconds) > LONGEST_LOG_S:
        raise cell.error('is too long for a time into a flight. If it is a clock, name the column "timestamp".')
    return seconds


def _clock_cells(table: Table) -> list[Cell | None]:
    columns = [column for column in table.columns if column.name in _CLOCK]
    columns = [column for column in columns if column.name not in _ELAPSED or column.unit not in SECONDS_PER]
    best = min(columns, key=lambda column: (column.unit != "utc", _CLOCK.index(column.name)), default=None)
    times = table.cells(best)
    if best is None or best.name in ("datetime", "timestamp"):
        return times
    dates = table.cells(table.find("date", "customdate"))
    return [
        replace(time, text=f"{date.text} {time.text}") if date and time else time
        for date, time in zip(dates, times, strict=True)
    ]


def _with_seconds_restored(moments: list[Moment]) -> list[Moment]:
    """Spreadsheets save whole minutes by default. The row where the minute turns ties the clock to the offsets."""
    starts = [
        clock - timedelta(seconds=offset)
        for offset, clock in moments
        if clock and offset is not None and MINYEAR < clock.year < MAXYEAR  # those two mean that it is not set
    ]
    if not starts:
        return moments
    start = max(starts)
    return [(offset, clock if offset is None else start + timedelta(seconds=offset)) for offset, clock in moments]
