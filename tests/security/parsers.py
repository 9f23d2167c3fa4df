"""Each parser written here as a function of bytes, with files to start fuzzing from. Only a refusal may be raised."""

import json
import math
import zipfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile

from PIL import Image

from inference.media.errors import UnreadableMedia
from inference.media.metadata.read import interpret
from inference.media.metadata.tags import Tags
from inference.media.metadata.xmp import flatten
from inference.media.telemetry import open_telemetry
from inference.media.telemetry.alignment import aligned
from inference.media.telemetry.track import Track
from inference.media.thermal import read_hints
from inference.media.thermal.dji import read_dji
from inference.media.thermal.flir import SIGNATURE, read_flir
from inference.media.thermal.radiometry import from_raw
from monitor.incidents.zones.files import ZoneError, read_zones
from tests.inference.pictures import encode, flir_container, ground

SRT = b"""1
00:00:00,000 --> 00:00:01,000
2024-07-01 12:00:00,123,456
[focal_len: 24.00] [dzoom_ratio: 1.00] [latitude: 39.2] [longitude: -8.4] [rel_alt: 90.0 abs_alt: 240.5]
[gb_yaw: 30.0 gb_pitch: -45.0 gb_roll: 0.0]

2
00:00:01,000 --> 00:00:02,000
HOME(-8.41,39.21) 2024.07.01 12:00:01 GPS(W: 8.4, N: 39.2, 19m) BAROMETER: 90.1M DZOOM 1.0, G.PRY (-45, 0, 30)
"""
ASS = b"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,GPS(39.2,-8.4,19M) H 90ft\\NF.PRY (1, 2, 3)\n"
AIRDATA = b"""time(millisecond),datetime(utc),latitude,longitude,height_above_takeoff(feet),gimbal_heading,isVideo
0,2024-07-01 12:00:00,39.2,-8.4,300,30,1
2000,2024-07-01 12:00:00,39.201,-8.4,301,31,1
"""
LITCHI = b"""latitude;longitude;altitude(m);date;time;yaw(deg);gimbalYawRaw;gimbalPitchRaw;home_latitude;isflying
39,2;-8,4;90;21.07.2024;12:00:00 +01:00;30;300;-450;39,1;1
39,3;-8,4;91;21.07.2024;12:00:02 +01:00;31;310;-450;39,1;1
"""
XMP = b"""<x:xmpmeta><rdf:RDF><rdf:Description tiff:Make="DJI" drone-dji:GpsLatitude="+39.2"
 drone-dji:GpsLongitude="-8.4" drone-dji:AbsoluteAltitude="+240.5" drone-dji:RelativeAltitude="+90"
 drone-dji:GimbalYawDegree="30" drone-dji:GimbalPitchDegree="-45" drone-dji:GimbalRollDegree="0"
 drone-dji:CalibratedFocalLength="3666.6" drone-dji:LRFStatus="Normal" drone-dji:LRFTargetDistance="120"
 drone-dji:DewarpData="2020-01-01;3678.8,3671.8,10.1,27.2,-0.26,0.11,0,0,-0.03" drone-dji:UTCAtExposure="2024:07:01">
<Camera:Yaw>30/1</Camera:Yaw><Camera:PerspectiveDistortion><rdf:Seq><rdf:li>0.1</rdf:li><rdf:li>&#48;</rdf:li>
</rdf:Seq></Camera:PerspectiveDistortion></rdf:Description></rdf:RDF></x:xmpmeta>"""
KML = b"""<kml xmlns="http://www.opengis.net/kml/2.2"><Placemark><name>Burn</name><Polygon><outerBoundaryIs><LinearRing>
<coordinates>-8.4,39.2,0 -8.3,39.2,0 -8.3,39.3,0 -8.4,39.2,0</coordinates>
</LinearRing></outerBoundaryIs></Polygon></Placemark></kml>"""
RING = [[-8.4, 39.2], [-8.3, 39.2], [-8.3, 39.3], [-8.4, 39.2]]
SENSOR_FRAME = ((ground()[:128, :160] + 273.15) * 64).astype("<u2").tobytes()


def kmz(kml, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := BytesIO(), "w", compression) as archive:
        archive.writestr("doc.kml", kml)
    return content.getvalue()


def telemetry(data):
    with NamedTemporaryFile() as file, suppress(UnreadableMedia):
        Path(file.name).write_bytes(data)
        track = Track(aligned(open_telemetry(Path(file.name)), 2, False, None))
        for at_s in (0, 0.5, 1.5):
            assert all(math.isfinite(value) for value in track.lens_at(at_s) if value)
            track.pose_at(at_s), track.clock_at(at_s)


def xmp(data):
    tags = flatten(data.decode(errors="replace"))
    read_hints(Image.new("RGB", (8, 8)), tags, declared=False)
    for exif in ({}, {"Make": "DJI", "FocalLength": 8.8, "DateTimeOriginal": "2024:07:01 12:00:00"}):
        interpret(Tags(exif, tags), (5472, 3648), None, None)


def rjpeg(data):
    """As a FLIR container, and as the parameters and first rows of a DJI frame."""
    frame = (data + SENSOR_FRAME)[: len(SENSOR_FRAME)]
    for raw in (read_flir([("APP1", SIGNATURE + b"\1\0\0" + data)]), read_dji([("APP3", frame), ("APP4", data)])):
        if raw:
            from_raw(raw)


def zones(data):
    with suppress(ZoneError):
        assert all(zone.area.is_valid and not zone.area.is_empty for zone in read_zones(data))


def _geojson(geometry):
    return json.dumps({"features": [{"properties": {"name": "Burn"}, "geometry": geometry}]}).encode()


_SMALL = ground()[:4, :6]
PARSERS = {
    "srt": (telemetry, [SRT, ASS]),
    "csv": (telemetry, [AIRDATA, LITCHI]),
    "xmp": (xmp, [XMP]),
    "rjpeg": (rjpeg, [flir_container(_SMALL), flir_container(_SMALL, "<", lambda counts: encode(counts, "PNG"))]),
    "zones": (zones, [KML, kmz(KML), _geojson({"type": "MultiPolygon", "coordinates": [[RING]]})]),
}
