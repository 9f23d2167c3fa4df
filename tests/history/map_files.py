"""Small map files made to order, around one place."""

import math
from io import BytesIO

import numpy as np
import rasterio
from PIL import Image
from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import Writer
from rasterio.transform import from_bounds


def tile_at(lat, lon, zoom):
    y = (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2
    return zoom, int((lon + 180) / 360 * 2**zoom), int(y * 2**zoom)


def plain_tile(colour):
    Image.new("RGB", (256, 256), colour).save(encoded := BytesIO(), "PNG")
    return encoded.getvalue()


def vector_tile(layer):
    """One layer whose one polygon fills the tile, in protobuf: each field is a tag, then a length or a number."""
    square = bytes([9, 0, 0, 26, 128, 64, 0, 0, 128, 64, 255, 63, 0, 15])
    polygon = bytes([0x18, 3, 0x22, len(square)]) + square
    body = bytes([0x78, 2, 0x0A, len(layer)]) + layer.encode() + bytes([0x12, len(polygon)]) + polygon
    return bytes([0x1A, len(body)]) + body


def pmtiles(lat, lon, tile, metadata=None, **header):
    """The same tile at zooms 0 to 8 over that place."""
    writer = Writer(archive := BytesIO())
    for zoom in range(9):
        writer.write_tile(zxy_to_tileid(*tile_at(lat, lon, zoom)), tile)
    edges = {"min_lon": lon - 1, "max_lon": lon + 1, "min_lat": lat - 1, "max_lat": lat + 1}
    usual = {"tile_type": TileType.PNG, "tile_compression": Compression.NONE}
    writer.finalize(usual | {f"{side}_e7": int(edge * 1e7) for side, edge in edges.items()} | header, metadata or {})
    return archive.getvalue()


def cone(path, lat, lon, half_side_deg=0.02):
    """A GeoTIFF of one mountain."""
    across = np.linspace(-1, 1, 200)
    heights = (1200 - 700 * np.hypot(*np.meshgrid(across, across))).astype(np.float32)
    edges = lon - half_side_deg, lat - half_side_deg, lon + half_side_deg, lat + half_side_deg
    with rasterio.open(path, "w", "GTiff", 200, 200, 1, "EPSG:4326", from_bounds(*edges, 200, 200), "float32") as file:
        file.write(heights, 1)
    return path
