"""Tables as a set of migrations leaves them, so that a backup made by an earlier version can be loaded."""

from django.apps import apps
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from monitor.operations.backup.manifest import BackupError, Migration

Table = type[models.Model]


def applied() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def tables_after(migrations: list[Migration]) -> list[Table]:
    loader = MigrationLoader(None)
    if unknown := [".".join(each) for each in migrations if each not in loader.graph]:
        raise BackupError(f"The data is from a later version of Emberwatch, which has {unknown[0]}. Upgrade first.")
    return loader.project_state(migrations).apps.get_models(include_auto_created=True) if migrations else []


def rebuild(migrations: list[Migration]) -> None:
    """Drops our tables, and no others that share the database."""
    ours = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    with connection.schema_editor() as editor:
        for name in connection.introspection.table_names():
            if name.startswith(ours):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    latest_of_each_app = dict(sorted(migrations))
    MigrationExecutor(connection).migrate(list(latest_of_each_app.items()))
