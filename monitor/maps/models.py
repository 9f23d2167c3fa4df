from pathlib import Path

from django.db import models


class MapFile(models.Model):
    """An uploaded file that covers part of the Earth."""

    west = models.FloatField(editable=False)
    south = models.FloatField(editable=False)
    east = models.FloatField(editable=False)
    north = models.FloatField(editable=False)
    added_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class ElevationModel(MapFile):
    file = models.FileField(upload_to="terrain", help_text="A GeoTIFF in any coordinate system.")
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
    return tuple(Path(model.file.path) for model in ElevationModel.objects.order_by("-id"))
