"""Every table as lines of JSON, in a form that either database can load.

Django's `dumpdata` will not do: it reads each table at a different moment, and cuts times to the millisecond.
"""

import base64
import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.core.management.color import no_style
from django.db import DatabaseError, connection, models

from monitor.operations.backup.manifest import BackupError
from monitor.operations.backup.schema import Table

BATCH = 1000
# Not `atomic`, whose immediate transaction would keep every other writer of SQLite waiting.
BEGIN_READING = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


@contextmanager
def one_moment() -> Iterator[None]:
    """Every read inside sees the database as the first one did."""
    with connection.cursor() as cursor:
        cursor.execute(BEGIN_READING[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(tables: list[Table], path: Path) -> int:
    count = 0
    with gzip.open(path, "wt", compresslevel=3, encoding="ascii") as file:
        for table in tables:
            for row in table._base_manager.order_by("pk").values().iterator(BATCH):
                file.write(json.dumps([table._meta.label, row], default=_as_text) + "\n")
                count += 1
    return count


def stored_files(tables: list[Table]) -> set[str]:
    """Those that rows refer to, by their names in storage."""
    fields = [field for table in tables for field in table._meta.concrete_fields if isinstance(field, models.FileField)]
    return {name for field in fields for name in field.model._base_manager.values_list(field.name, flat=True) if name}


def load(tables: list[Table], path: Path) -> None:
    """In place of what they hold. Call it inside a transaction, where references are checked only at the end."""
    by_label = {table._meta.label: table for table in tables}
    connection.check_constraints()  # which also defers again those that a migration has made immediate
    with gzip.open(path, "rt", encoding="ascii") as file, connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [table._meta.db_table for table in tables]):
            cursor.execute(statement)
        for label, lines in groupby(map(json.loads, file), itemgetter(0)):
            while batch := [row for _, row in islice(lines, BATCH)]:
                _insert(by_label[label], batch)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _insert(table: Table, rows: list[dict[str, Any]]) -> None:
    """Not `bulk_create`, which would stamp each `auto_now_add` with today."""
    fields, quote = table._meta.concrete_fields, connection.ops.quote_name
    columns, places = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    values = [[_for_database(field, row[field.attname]) for field in fields] for row in rows]
    try:
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({places})", values)
    except DatabaseError as error:
        raise BackupError(f"The database refused a row of {table._meta.label}: {error}") from error


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _for_database(field: "models.Field[Any, Any]", value: Any) -> Any:
    return field.get_db_prep_save(None if value is None else field.to_python(value), connection)
