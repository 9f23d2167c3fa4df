import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from inference import geo
from monitor.maps.archives import ArchiveError, inspect_archive
from monitor.maps.models import ElevationModel, MapFile, OfflineMap
from monitor.system.storage import StorageUnavailableError


class ElevationModelForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = ElevationModel
        fields = ["file"]

    def clean_file(self) -> "UploadedFile[bytes]":
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        with TemporaryDirectory() as scratch:
            path = Path(scratch, file.name or "")
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            try:
                heights = geo.ElevationModel(path)
            except geo.TerrainError as error:
                raise forms.ValidationError(str(error)) from error
        model = self.instance
        model.west, model.south, model.east, model.north = heights.bounds
        model.cell_m = heights.resolution_m
        return file


class OfflineMapForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = OfflineMap
        fields = ["name", "file", "attribution"]

    def clean_file(self) -> "UploadedFile[bytes]":
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        try:
            archive = inspect_archive(file, file.size or 0)
        except ArchiveError as error:
            raise forms.ValidationError(str(error)) from error
        model = self.instance
        model.west, model.south, model.east, model.north = archive.bounds
        model.min_zoom, model.max_zoom = archive.min_zoom, archive.max_zoom
        model.vector_layers, model.attribution = archive.vector_layers, archive.attribution[:300]
        return file

    def clean_attribution(self) -> str:
        return str(self.cleaned_data["attribution"] or self.instance.attribution)


class MapFileAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Files are added and deleted, never changed, so what is cached under an id stays true."""

    list_display_links = None

    def covers(self, model: MapFile) -> str:
        return f"{model.south:.4f}, {model.west:.4f} to {model.north:.4f}, {model.east:.4f}"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().add_view(request, *args, **kwargs)
        except StorageUnavailableError as error:
            messages.error(request, f"The file was not added. {error}")
            return HttpResponseRedirect(request.path)


@admin.register(ElevationModel)
class ElevationModelAdmin(MapFileAdmin):
    """Frames analysed after a model is added use it; earlier ones keep the position they were given."""

    form = ElevationModelForm
    list_display = ["__str__", "covers", "cell_size", "added_at"]

    def cell_size(self, model: ElevationModel) -> str:
        return f"{model.cell_m:.1f} m"


@admin.register(OfflineMap)
class OfflineMapAdmin(MapFileAdmin):
    form = OfflineMapForm
    list_display = ["name", "tiles", "covers", "added_at"]

    def tiles(self, model: OfflineMap) -> str:
        return f"{'Vector' if model.vector_layers else 'Pictures'}, zoom {model.min_zoom} to {model.max_zoom}"

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[OfflineMap]) -> None:
        for model in queryset:
            self.delete_model(request, model)

    def delete_model(self, request: HttpRequest, model: OfflineMap) -> None:
        model.delete()
        model.file.delete(save=False)  # often gigabytes
