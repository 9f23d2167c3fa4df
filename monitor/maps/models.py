from pathlib import Path

from django.db import models


class ElevationModel(models.Model):
    file = models.FileField(upload_to="terrain", help_text="A GeoTIFF in any coordinate system.")
    west = models.FloatField(editable=False)
    south = models.FloatField(editable=False)
    east = models.FloatField(editable=False)
    north = models.FloatField(editable=False)
    cell_m = models.FloatField(editable=False)
    added_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return Path(self.file.name or "").name


def terrain_paths() -> tuple[Path, ...]:
    return tuple(Path(model.file.path) for model in ElevationModel.objects.order_by("-id"))
