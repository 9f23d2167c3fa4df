"""Moves the lab's files from the data folder into storage, and keeps a promoted model serving.

Names come from ids, so that a run which is cut short finds what it has moved.
"""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import migrations, transaction
from django.utils import timezone

from monitor.system.storage import storage


def move_files(apps: Any, schema_editor: Any) -> None:
    for model, kind in (("Version", "models"), ("Dataset", "datasets")):
        for row in apps.get_model("lab", model).objects.all():
            if (folder := Path(settings.DATA_DIR, name := f"lab/{kind}/{row.pk}")).is_dir():
                storage.take_in(folder, name)
                row.stored_as, row.files = name, list(storage.names_in(name))
                row.save()
                transaction.on_commit(partial(shutil.rmtree, folder))

    standing = {}
    for promotion in apps.get_model("lab", "Promotion").objects.filter(undone_at=None).order_by("id"):
        if promotion.version.files:
            standing[promotion.version.role] = promotion.version.files
        else:
            promotion.undone_at, promotion.error = timezone.now(), "Its files were missing at an upgrade."
            promotion.save()
    if files := sorted(name for names in standing.values() for name in names):
        apps.get_model("ingest", "Lineup").objects.update_or_create(id=1, defaults={"files": files})


class Migration(migrations.Migration):
    dependencies = [("lab", "0002_shared_storage"), ("ingest", "0003_shared_storage")]
    operations = [migrations.RunPython(move_files, migrations.RunPython.noop)]
