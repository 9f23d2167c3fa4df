import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django import forms
from django.contrib import admin
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest

from inference import geo
from monitor.maps.models import ElevationModel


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


@admin.register(ElevationModel)
class ElevationModelAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Frames analysed after a model is added use it; earlier ones keep the position they were given."""

    form = ElevationModelForm
    list_display = ["__str__", "covers", "cell_size", "added_at"]
    list_display_links = None

    def covers(self, model: ElevationModel) -> str:
        return f"{model.south:.4f}, {model.west:.4f} to {model.north:.4f}, {model.east:.4f}"

    def cell_size(self, model: ElevationModel) -> str:
        return f"{model.cell_m:.1f} m"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None
