"""Pictures tagged as cameras tag them, poses, and made-up country to fly over."""

from io import BytesIO

import numpy as np
import rasterio
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from pyproj import Transformer

from inference.geo import distance_m
from inference.geo.earth import Place
from inference.media.metadata import Overrides, metadata_for, read_metadata

HERE = Place(34.5, -118.25)
FIX = {"GPSLatitudeRef": "N", "GPSLatitude": (34, 30, 0), "GPSLongitudeRef": "W", "GPSLongitude": (118, 15, 0)}
SIZE = (4000, 3000)
CENTRE = (2000, 1500)


def packet(tags):
    attributes = " ".join(f'{name}="{value}"' for name, value in tags.items())
    return f"<x:xmpmeta><rdf:RDF><rdf:Description {attributes}/></rdf:RDF></x:xmpmeta>".encode()


def picture(make="DJI", model="ZH20T", xmp=None, gps=FIX, size=(400, 300), orientation=1, kind="JPEG", **exif):
    block = Image.Exif()
    block.update({Base.Make: make, Base.Model: model, Base.Orientation: orientation})
    block[IFD.Exif] = {Base[name]: value for name, value in exif.items()}
    block[IFD.GPSInfo] = {GPS[name]: value for name, value in gps.items()}
    file = BytesIO()
    Image.new("L", size).save(
        file, kind, exif=block.tobytes(), xmp=xmp if isinstance(xmp, bytes) else packet(xmp or {})
    )
    return file.getvalue()


def read(data, zone=None, **form):
    return read_metadata(Image.open(BytesIO(data)), Overrides(**form), zone)


def angles(tag, yaw, pitch, roll=0):
    return {tag.format("Yaw"): yaw, tag.format("Pitch"): pitch, tag.format("Roll"): roll}


def dji(yaw=90, pitch=-45, roll=0, **tags):
    return angles("drone-dji:Gimbal{}Degree", yaw, pitch, roll) | {f"drone-dji:{name}": tags[name] for name in tags}


def frame(at=HERE, **form):
    return metadata_for(SIZE, Overrides(lat=at.lat, lon=at.lon, **{"yaw": 0, "pitch": -45, "hfov": 70} | form))


def apart_m(a, b):
    return distance_m(a.lat, a.lon, b.lat, b.lon)


def write_dem(path, height_at, at=HERE, crs="EPSG:32611", cell=10.0, cells=200, unit=None, **profile):
    """`height_at(east, north)` takes distances from `at` in the units of the grid."""
    x, y = Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform(at.lon, at.lat)
    centres = (np.arange(cells) - cells / 2 + 0.5) * cell
    heights = np.broadcast_to(height_at(*np.meshgrid(centres, -centres)), (cells, cells))
    transform = rasterio.transform.from_origin(x - cells * cell / 2, y + cells * cell / 2, cell, cell)
    profile = {"width": cells, "height": cells, "count": 1, "dtype": "float32"} | profile
    with rasterio.open(path, "w", driver="GTiff", crs=crs, transform=transform, **profile) as file:
        file.write(heights.astype(profile["dtype"]), 1)
        file.units = (unit,) * file.count
    return path


def local_grid(at=HERE):
    """A grid whose north is true north at `at`."""
    return f"+proj=aeqd +lat_0={at.lat:f} +lon_0={at.lon:f} +datum=WGS84"
