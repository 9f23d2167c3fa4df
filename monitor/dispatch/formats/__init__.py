"""Points and shapes as the files that maps, GPS units and spreadsheets open. Nothing here knows of incidents."""

from enum import StrEnum

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from monitor.dispatch.formats import geojson, gpx, kml, table
from monitor.dispatch.formats.features import Feature, Layer

__all__ = ["Feature", "Format", "Layer", "attachment", "download"]


class Format(StrEnum):
    GEOJSON = "geojson"
    KML = "kml"
    KMZ = "kmz"
    GPX = "gpx"
    CSV = "csv"


WRITERS = {
    Format.GEOJSON: (geojson.write, "application/geo+json"),
    Format.KML: (kml.write, "application/vnd.google-earth.kml+xml"),
    Format.KMZ: (kml.write_zipped, "application/vnd.google-earth.kmz"),
    Format.GPX: (gpx.write, "application/gpx+xml"),
    Format.CSV: (table.write, "text/csv; charset=utf-8"),
}


def download(layer: Layer, file_format: Format, stem: str) -> HttpResponse:
    write, content_type = WRITERS[file_format]
    return attachment(write(layer), content_type, f"{stem}.{file_format}")


def attachment(content: bytes, content_type: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return HttpResponse(content, content_type, headers=headers)
