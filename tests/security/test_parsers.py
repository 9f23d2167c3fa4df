"""Files that once crashed a parser or kept it busy. The slow ones are at a size that would hang the run."""

import struct
import tracemalloc
import zipfile

import pytest

from inference.media.errors import UnreadableMedia
from inference.media.metadata.xmp import flatten
from inference.media.telemetry import read_telemetry
from inference.media.telemetry.track import Track
from inference.media.thermal.flir import SIGNATURE, read_flir
from monitor.incidents.zones.files import ZoneError, read_zones
from tests.security.parsers import KML, PARSERS, kmz

CUE = b"1\n00:00:00,000 --> 00:00:01,000\n"
ENTITIES = b"".join(b'<!ENTITY e%d "%s">' % (level + 1, b"&e%d;" % level * 10) for level in range(9))


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "file").write_bytes(content)
        return read_telemetry(tmp_path / "file")

    return read


@pytest.mark.parametrize("name", PARSERS)
def test_the_fuzzers_seeds_are_files_that_can_be_read(name, read):
    parse, seeds = PARSERS[name]
    understands = {
        "xmp": lambda seed: flatten(seed.decode())["drone-dji:GpsLatitude"],
        "rjpeg": lambda seed: read_flir([("APP1", SIGNATURE + bytes(3) + seed)]),
        "zones": read_zones,
    }.get(name, lambda seed: read(seed)[0].lat)
    for seed in seeds:
        parse(seed)
        assert understands(seed)


def test_a_cue_of_spaces_or_of_unfinished_dialogue_is_read(read):
    assert read(CUE + b"GPS(-8.4,39.2,1" + b" " * 100_000 + b"1)\n")[0].lat == 39.2
    assert read(b"Dialogue: 0,0:00:01.00,GPS(-8.4,39.2,9)" + b"Dialogue:" * 1_000_000)[0].lat == 39.2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"time(ms),latitude,longitude\n0," + b"1" * 130_000 + b"x,2\n", "is not a number"),
        (b"," * 1_000_000, "no row names a latitude"),
    ],
    ids=["digits", "columns"],
)
def test_an_endless_number_or_row_is_refused(read, content, cause):
    with pytest.raises(UnreadableMedia, match=cause):
        read(content)


@pytest.mark.parametrize("clock", [b"0001-01-01 00:00:00", b"9999-12-31 23:59:00"])
def test_a_clock_at_the_end_of_time_does_not_cost_the_positions(read, clock):
    fixes = read(b"time(s),datetime,latitude,longitude\n0,%s,39,8\n100,%s,39,8\n" % (clock, clock))
    assert [(fix.offset_s, fix.lat) for fix in fixes] == [(0, 39), (100, 39)]


def test_a_home_point_is_not_taken_for_radians_because_the_drone_has_no_fix(read):
    pose = Track(read(CUE + b"HOME(-1.5,39.2) GPS(0,0,0) BAROMETER: 9.0M\n")).pose_at(0)
    assert (pose.home_lat, pose.home_lon) == (39.2, -1.5)


def test_an_impossible_character_in_xmp_does_not_cost_the_other_tags():
    assert flatten(f'<rdf:Description a:b="&#{"9" * 5000};" a:lat="39.2"/>')["a:lat"] == "39.2"


def test_a_flir_directory_that_repeats_one_large_record_is_read():
    count = 500_000
    container = b"FFF\0" + struct.pack(">16x3I32x", 100, 64, count) + struct.pack(">H10xII12x", 0x20, 1, 2**31) * count
    assert read_flir([("APP1", SIGNATURE + bytes(3) + container)]) is None


def test_a_zone_padded_with_spaces_is_read():
    assert read_zones(KML.replace(b" -8.3,39.2", b" " * 4_000_000 + b"-8.3 , 39.2")) == read_zones(KML)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'<!DOCTYPE kml [<!ENTITY e0 "fire">' + ENTITIES + b"]>" + KML.replace(b"Burn", b"&e9;"), "EntitiesForbidden"),
        (b'<!DOCTYPE kml [<!ENTITY e SYSTEM "absent.txt">]>' + KML.replace(b"Burn", b"&e;"), "EntitiesForbidden"),
        (b"<kml>" + b"<Placemark>" * 100_000 + b"</Placemark>" * 100_000 + b"</kml>", "inside a Placemark"),
        (
            KML.replace(b"<Polygon>", b"<Polygon><outerBoundaryIs>" * 50_000 + b"<Polygon>").replace(
                b"</Polygon>", b"</Polygon>" + b"</outerBoundaryIs></Polygon>" * 50_000
            ),
            "cannot be read",
        ),
        (b'{"type": "Polygon", "coordinates": [[[1%s, 1], [1, 1], [2, 2]]]}' % (b"0" * 400), "cannot be read"),
        (b"[" * 1_000_000, "cannot be read"),
        (kmz(KML, zipfile.ZIP_LZMA), "no KML can be read"),
    ],
    ids=["entities", "external entity", "placemarks", "polygons", "huge number", "brackets", "lzma"],
)
def test_a_hostile_zone_file_is_refused(content, cause):
    with pytest.raises(ZoneError, match=cause):
        read_zones(content)


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_kmz_is_not_expanded_past_the_limit(compression):
    bomb = kmz(bytes(60_000_000), compression)
    tracemalloc.start()
    try:
        with pytest.raises(ZoneError, match=r"over the limit|no KML"):
            read_zones(bomb)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
