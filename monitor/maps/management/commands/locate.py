import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from inference.geo import Location, Method, Terrain, TerrainError, locate
from inference.media.errors import UnreadableMedia
from inference.media.metadata import Metadata
from inference.media.still import open_still

HOW = {
    Method.LASER: "by laser range",
    Method.TERRAIN: "on the terrain",
    Method.FLAT: "assuming flat ground",
    Method.DRONE: "which is the drone's own position: the picture lacks its angles or its height",
}


class Command(BaseCommand):
    help = "Put a pixel of a still on the ground, with the radius that holds the true place nine times in ten."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("x", type=float, help="pixels from the left of the upright, full-size picture")
        parser.add_argument("y", type=float, help="pixels from the top")
        parser.add_argument("--dem", type=Path, action="append", help="a GeoTIFF of heights; may be repeated")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, file: Path, x: float, y: float, dem: list[Path] | None, **options: Any) -> None:
        metadata = metadata_of(file)
        width, height = metadata.camera.size_wh
        if not (0 <= x <= width and 0 <= y <= height):
            raise CommandError(f"{file}: {x:g}, {y:g} is outside the picture, which is {width} x {height} pixels")
        try:
            location = locate(metadata, x, y, Terrain(dem) if dem else None)
        except TerrainError as error:
            raise CommandError(error) from error
        if location is None:
            raise CommandError(f"{file}: the picture has no GPS fix, so nothing in it can be located")
        if dem and location.method is Method.FLAT:
            self.stderr.write("The elevation model does not cover this line of sight, so flat ground was assumed.")
        self.stdout.write(json.dumps(asdict(location)) if options["json"] else in_words(location))


def metadata_of(file: Path) -> Metadata:
    try:
        return open_still(file, max_pixels=settings.MAX_STILL_PIXELS).metadata
    except UnreadableMedia as error:
        raise CommandError(f"{file}: {error}") from error


def in_words(location: Location) -> str:
    if location.method is Method.BEARING:
        return (
            f"Bearing {location.bearing_deg:.0f}° ± {location.bearing_error_deg:.0f}° "
            f"from {location.origin_lat:.6f}, {location.origin_lon:.6f}; the distance is unknown"
        )
    return f"{location.lat:.6f}, {location.lon:.6f} ± {location.error_m:.0f} m, {HOW[location.method]}"
