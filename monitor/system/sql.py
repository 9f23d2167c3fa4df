"""Plain SQL, for the few statements that run for every frame. The ORM takes ten times longer to write one than the
database does to run it."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection


def changed(statement: str, **values: object) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, _as_stored(values))
        return bool(cursor.rowcount)


def rows(statement: str, **values: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, _as_stored(values))
        return list(cursor.fetchall())


def _as_stored(values: dict[str, Any]) -> dict[str, Any]:
    for name, value in values.items():
        if isinstance(value, datetime):
            values[name] = connection.ops.adapt_datetimefield_value(value)
        elif isinstance(value, UUID):
            values[name] = value.hex
    return values
