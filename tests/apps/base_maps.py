"""Offline maps and terrain, added as an admin adds them."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.history.map_files import plain_tile, pmtiles

PLACE = (39.2, -8.4)
PICTURES = pmtiles(*PLACE, plain_tile("teal"), {"attribution": '<a href="x">Survey &amp; Co</a>'})


def add_map(chief, content, **fields):
    form = {"name": "District", "file": SimpleUploadedFile("district.pmtiles", content), **fields}
    return chief.post("/admin/maps/offlinemap/add/", form)


def add_terrain(chief, path):
    assert chief.post("/admin/maps/elevationmodel/add/", {"file": path.open("rb")}).status_code == 302
