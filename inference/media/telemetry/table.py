"""A flight log's rows and columns, after a spreadsheet may have saved it in its own way."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from typing import Self

from inference.media.errors import UnreadableMedia

LATITUDE = ("latitude", "lat", "osdlatitude")
LONGITUDE = ("longitude", "lon", "lng", "long", "osdlongitude")

_SEPARATORS = ",;\t|"
_TITLE_ROWS, _MOST_COLUMNS = 40, 2000
_UNIT = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]]|[_ ](m|ft|feet|meters|metres|s|ms|deg|utc))")
_BLANKS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "na", "nan", "none", "null"}

Row = tuple[int, list[str]]  # line number, cells


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    name: str  # lower-case letters and digits, without the unit
    unit: str

    @classmethod
    def titled(cls, index: int, title: str) -> Self:
        name, unit = title.lower(), ""
        if match := _UNIT.fullmatch(name):
            name, unit = match[1], match[2] or match[3] or ""
        return cls(index, title, re.sub(r"[^a-z0-9]", "", name), unit.strip())


@dataclass(frozen=True)
class Cell:
    line: int
    column: Column
    text: str

    def error(self, problem: str) -> UnreadableMedia:
        return UnreadableMedia(f'Line {self.line}: "{self.text[:40]}" under "{self.column.title}" {problem}')


@dataclass(frozen=True)
class Table:
    header_line: int
    columns: list[Column]
    rows: list[Row]

    def find(self, *names: str) -> Column | None:
        return next((column for name in names for column in self.columns if column.name == name), None)

    def cells(self, column: Column | None) -> list[Cell | None]:
        """One for each row: None where it is blank, or the log has no such column."""
        if column is None:
            return [None] * len(self.rows)
        texts = ((line, cells[column.index] if column.index < len(cells) else "") for line, cells in self.rows)
        return [None if text.lower() in _BLANKS else Cell(line, column, text) for line, text in texts]

    def error(self, column: Column, problem: str) -> UnreadableMedia:
        return UnreadableMedia(f'Line {self.header_line}: the column "{column.title}" {problem}')


def find_header(text: str) -> tuple[str, Table] | None:
    """The separator, and the first row that names a latitude and a longitude."""
    for separator in _SEPARATORS:
        try:
            rows = list(islice(_rows(text, separator), _TITLE_ROWS))
        except csv.Error:
            continue
        for line, cells in rows:
            titles = enumerate(cells[:_MOST_COLUMNS])
            header = Table(line, [Column.titled(index, title[:80]) for index, title in titles], [])
            if header.find(*LATITUDE) and header.find(*LONGITUDE):
                return separator, header
    return None


def read_table(text: str) -> Table:
    if not (found := find_header(text)):
        raise UnreadableMedia(
            "The file is neither drone subtitles nor a flight log: no row names a latitude and a longitude column. "
            "Export the log from AirData or Litchi, or save it as CSV in UTF-8."
        )
    separator, header = found
    try:
        rows = [row for row in _rows(text, separator) if row[0] > header.header_line and _is_record(row[1])]
    except csv.Error as error:
        raise UnreadableMedia(f"The flight log is not valid CSV: {error}. Export it again.") from error
    if rows and len(rows[-1][1]) < len(header.columns) and not text.endswith(("\n", "\r")):
        rows.pop()  # cut short, perhaps in the middle of a number
    return Table(header.header_line, header.columns, rows)


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, [cell.strip().removeprefix("'") for cell in cells]) for cells in reader)


def _is_record(cells: list[str]) -> bool:
    """Not an empty row, a note, a total or the header again."""
    numeric = (cell for cell in cells if re.match(r"\W?\d", cell))
    return len(list(islice(numeric, 2))) == 2 and not cells[0].lower().startswith(("# ", "total"))
