from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from asgiref.sync import async_to_sync
from PIL import Image
from pmtiles.tile import Compression, TileType

from monitor.maps.models import ElevationModel, OfflineMap
from tests.apps.base_maps import PICTURES, PLACE, add_map, add_terrain
from tests.history.map_files import cone, pmtiles, tile_at, vector_tile

VECTOR = {"tile": vector_tile("water"), "tile_type": TileType.MVT}


def offered(client):
    return {each["name"]: each for each in client.get("/api/v1/maps").json()}


def shade(client, lat, lon, zoom=15):
    """The mean of a tile, from -1 in full shadow to 1 in full light."""
    response = client.get("/api/v1/hillshade/{}/{}/{}".format(*tile_at(lat, lon, zoom)))
    grey, opacity = np.moveaxis(np.asarray(Image.open(BytesIO(response.content))) / 255, 2, 0)
    return ((2 * grey - 1) * opacity).mean()


def test_three_online_maps_are_offered_with_attribution_unless_the_site_wants_none(chief, settings):
    assert list(offered(chief)) == ["Street", "Topographic", "Satellite"]
    assert all(each["attribution"] and each["is_online"] for each in offered(chief).values())
    settings.BASE_MAP = {"tiles": "", "attribution": ""}
    assert offered(chief) == {}


def test_an_uploaded_file_is_offered_and_served_by_range(chief):
    assert add_map(chief, PICTURES).status_code == 302
    district = offered(chief)["District"]
    assert (district["max_zoom"], district["attribution"]) == (8, "Survey &amp; Co")
    assert district["bounds"] == pytest.approx([-9.4, 38.2, -7.4, 40.2])

    response = chief.get(district["archive"], headers={"Range": "bytes=0-126"})

    async def read():
        return b"".join([chunk async for chunk in response])

    assert (response.status_code, async_to_sync(read)()) == (206, PICTURES[:127])


def test_a_vector_file_names_its_layers_and_typed_attribution_stays_text(chief):
    add_map(chief, pmtiles(*PLACE, metadata={"vector_layers": [{"id": "water"}]}, **VECTOR), attribution="<b>Us</b>")
    district = offered(chief)["District"]
    assert (district["vector_layers"], district["attribution"]) == (["water"], "&lt;b&gt;Us&lt;/b&gt;")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"SQLite format 3\0" + bytes(200), "not a PMTiles file"),
        (b"\xff" * 200, "not a PMTiles file"),
        (PICTURES[:40], "not a PMTiles file"),
        (b"PMTiles\2" + PICTURES[8:], "Only version 3"),
        (PICTURES[:-1], "cut short"),
        (PICTURES[:127] + bytes(len(PICTURES)), "damaged"),
        (pmtiles(*PLACE, b"x", tile_type=TileType.UNKNOWN), "neither pictures"),
        (pmtiles(*PLACE, b"x", tile_compression=Compression.ZSTD), "Only gzip"),
        (pmtiles(*PLACE, b"x", min_lon_e7=0, max_lon_e7=0), "which part of the Earth"),
        (pmtiles(*PLACE, **VECTOR), "nothing to draw"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_drawn_is_refused_with_the_reason(chief, content, reason):
    assert reason in add_map(chief, content).text
    assert not OfflineMap.objects.exists()


def test_deleting_a_map_frees_its_file(chief):
    add_map(chief, PICTURES)
    stored = OfflineMap.objects.get()
    chief.post("/admin/maps/offlinemap/", {"action": "delete_selected", "_selected_action": stored.id, "post": "yes"})
    assert "District" not in offered(chief)
    assert not Path(stored.file.path).exists()


def test_hillshade_lights_a_mountain_from_the_north_west_and_leaves_the_rest_clear(chief, tmp_path):
    assert "Hillshade" not in offered(chief)
    add_terrain(chief, cone(tmp_path / "cone.tif", *PLACE))
    assert offered(chief)["Hillshade"]["bounds"] == pytest.approx([-8.42, 39.18, -8.38, 39.22])
    assert shade(chief, 39.21, -8.41) > 0.1
    assert shade(chief, 39.19, -8.39) < -0.1
    assert shade(chief, 39.5, -8.4) == 0
    assert chief.get("/api/v1/hillshade/3/8/0").status_code == 404


def test_another_model_changes_the_tiles_address_and_a_lost_one_is_left_out(chief, tmp_path):
    add_terrain(chief, cone(tmp_path / "lost.tif", 40, -8))
    before = offered(chief)["Hillshade"]["tiles"]
    Path(ElevationModel.objects.get().file.path).unlink()
    add_terrain(chief, cone(tmp_path / "kept.tif", *PLACE))
    assert offered(chief)["Hillshade"]["tiles"] != before
    assert shade(chief, 39.21, -8.41) > 0.1
