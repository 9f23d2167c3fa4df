"""Plain SQL, for the few statements that run for every frame. The ORM takes ten times longer to write one than the
database does to run it."""

from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from django.db import connection
from django.db.models import Model

M = TypeVar("M", bound=Model)


def changed(statement: str, **values: object) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, _as_stored(values))
        return bool(cursor.rowcount)


def rows(statement: str, **values: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, _as_stored(values))
        return list(cursor.fetchall())


def objects(model: type[M], condition: str, **values: object) -> list[M]:
    return list(
        model._default_manager.raw(f"SELECT * FROM {model._meta.db_table} WHERE {condition}", _as_stored(values))
    )


def _as_stored(values: dict[str, Any]) -> dict[str, Any]:
    for name, value in values.items():
        if isinstance(value, datetime):
            values[name] = connection.ops.adapt_datetimefield_value(value)
        elif isinstance(value, UUID):
            values[name] = value.hex
    return values
