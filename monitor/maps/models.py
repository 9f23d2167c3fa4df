from pathlib import Path

from django.db import models

from monitor.system.storage import new_key, storage


class MapFile(models.Model):
    """An uploaded file that covers part of the Earth."""

    west = models.FloatField(editable=False)
    south = models.FloatField(editable=False)
    east = models.FloatField(editable=False)
    north = models.FloatField(editable=False)
    added_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


def terrain_name(model: models.Model, filename: str) -> str:
    return f"terrain/{new_key()}/{filename}"


class ElevationModel(MapFile):
    file = models.FileField(upload_to=terrain_name, help_text="A GeoTIFF in any coordinate system.")
    cell_m = models.FloatField(editable=False)

    def __str__(self) -> str:
        return Path(self.file.name or "").name


class OfflineMap(MapFile):
    name = models.CharField(max_length=40, unique=True, help_text="As it appears in the map's menu.")
    file = models.FileField(upload_to="maps", help_text="A PMTiles file of pictures or vector tiles.")
    attribution = models.CharField(max_length=300, blank=True, help_text="Left empty, it is read from the file.")
    min_zoom = models.PositiveSmallIntegerField(editable=False)
    max_zoom = models.PositiveSmallIntegerField(editable=False)
    vector_layers = models.JSONField(default=list, editable=False)

    def __str__(self) -> str:
        return self.name


def terrain_paths() -> tuple[Path, ...]:
    return tuple(map(storage.local_path, terrain_names()))


def terrain_at_hand() -> tuple[Path, ...]:
    """Fetches nothing, so that no alert waits for a large model. One that has not yet arrived is as if missing."""
    return tuple(map(storage.place_of, terrain_names()))


def terrain_names() -> list[str]:
    return list(ElevationModel.objects.order_by("-id").values_list("file", flat=True))
