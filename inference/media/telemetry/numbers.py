"""Numbers as spreadsheets write them."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from inference.media.telemetry.table import Cell

_SPACING = re.compile(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}\N{DEGREE SIGN}]")
_PLAIN = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")


def uses_decimal_comma(coordinates: Iterable[Cell | None]) -> bool:
    """Coordinates never reach a thousand, so they settle what "1,234" means in the rest of the file."""
    marks = Counter(mark for cell in coordinates if cell for mark in ",." if mark in cell.text)
    return marks[","] > marks["."]


def read_number(cell: Cell, decimal_comma: bool) -> float:
    text = _SPACING.sub("", cell.text).replace("\N{MINUS SIGN}", "-")
    if decimal_comma:
        text = text.translate(_SWAP_MARKS)
    if _GROUPED.fullmatch(text):
        text = text.replace(",", "")
    if _PLAIN.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    example = "-12,5" if decimal_comma else "-12.5"
    raise cell.error(f"is not a number. Write it like {example}, as the file's coordinates are, or leave it empty.")
