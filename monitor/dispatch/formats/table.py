"""CSV: a row for each feature, without its shape."""

import csv
import re
from functools import lru_cache
from io import StringIO

from monitor.dispatch.formats.features import Feature, Layer, Value
from monitor.dispatch.formats.text import as_text

# A cell also starts after a semicolon, for a spreadsheet in a country that writes decimal commas.
_BEFORE_A_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def write(layer: Layer) -> bytes:
    rows = [feature.fields for feature in layer.features]
    columns = list(dict.fromkeys(column for row in (Feature("").fields, *rows) for column in row))
    writer = csv.writer(text := StringIO())
    writer.writerow(columns)
    writer.writerows([cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def cell(value: Value) -> str:
    """Text that a spreadsheet would run gets an apostrophe before it. Numbers, negative ones too, stay numbers."""
    return _harmless(value) if isinstance(value, str) else as_text(value)


@lru_cache(256)  # most columns hold the same few words
def _harmless(text: str) -> str:
    return _BEFORE_A_FORMULA.sub(r"\1'", as_text(text))
