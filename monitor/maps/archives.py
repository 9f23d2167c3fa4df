"""What a PMTiles file holds, and whether a browser can draw it."""

import html
import zlib
from dataclasses import dataclass
from typing import IO

from django.utils.html import strip_tags
from pmtiles.reader import Reader
from pmtiles.tile import Compression, MagicNumberNotFound, SpecVersionUnsupported, TileType

PICTURES = {TileType.PNG, TileType.JPEG, TileType.WEBP, TileType.AVIF}
READABLE = {Compression.NONE, Compression.GZIP, Compression.UNKNOWN}
LONGEST_METADATA_BYTES = 1 << 20
DAMAGED = "The file is damaged or cut short."


class ArchiveError(Exception):
    """A file cannot serve as a base map. The message says why."""


@dataclass(frozen=True)
class Archive:
    bounds: tuple[float, float, float, float]  # west, south, east, north
    min_zoom: int
    max_zoom: int
    vector_layers: list[str]  # empty when the tiles are pictures
    attribution: str


def inspect_archive(file: IO[bytes], size: int) -> Archive:
    def read(offset: int, length: int) -> bytes:
        file.seek(offset)
        return file.read(min(length, LONGEST_METADATA_BYTES))

    reader = Reader(read)
    try:
        header = reader.header()
    except SpecVersionUnsupported as error:
        raise ArchiveError("Only version 3 of PMTiles is read. Upgrade the file with `pmtiles convert`.") from error
    except (MagicNumberNotFound, ValueError, IndexError) as error:
        raise ArchiveError("This is not a PMTiles file. Turn MBTiles into one with `pmtiles convert`.") from error

    is_vector = header["tile_type"] == TileType.MVT
    if not is_vector and header["tile_type"] not in PICTURES:
        raise ArchiveError("Its tiles are neither pictures nor Mapbox vector tiles.")
    if not {header["internal_compression"], header["tile_compression"]} <= READABLE:
        raise ArchiveError("Its tiles are compressed with Brotli or Zstandard. Only gzip is read.")
    if max(header[f"{part}_offset"] + header[f"{part}_length"] for part in ("root", "tile_data")) > size:
        raise ArchiveError(DAMAGED)
    west, south, east, north = (header[f"{side}_e7"] / 1e7 for side in ("min_lon", "min_lat", "max_lon", "max_lat"))
    if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
        raise ArchiveError("Its header does not say which part of the Earth it covers.")

    try:
        metadata = reader.metadata()
        layers = [str(layer["id"]) for layer in metadata.get("vector_layers", [])] if is_vector else []
    except (OSError, EOFError, zlib.error, ValueError, AttributeError, KeyError, TypeError) as error:
        raise ArchiveError(DAMAGED) from error
    if is_vector and not layers:
        raise ArchiveError("Its metadata lists no `vector_layers`, so there is nothing to draw.")
    attribution = html.unescape(strip_tags(str(metadata.get("attribution", ""))))
    return Archive((west, south, east, north), header["min_zoom"], header["max_zoom"], layers, attribution)
