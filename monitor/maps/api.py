from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.errors import HttpError

from monitor.accounts.auth import UserRequest
from monitor.maps import hillshade
from monitor.maps.catalogue import BaseMap, offline_maps, online_maps
from monitor.maps.models import OfflineMap, terrain_names
from monitor.system.database import lend_connection
from monitor.system.download import download
from monitor.system.storage import storage

router = Router(tags=["Maps"])

DEEPEST_ZOOM = 24


@router.get("/maps")
def base_maps(request: UserRequest) -> list[BaseMap]:
    """The base maps on offer, the default first."""
    return [*online_maps(), *offline_maps()]


@router.get("/maps/{map_id}/file", url_name="offline_map")
def offline_map(request: UserRequest, map_id: int) -> HttpResponseBase:
    """An uploaded PMTiles file, or the `Range` of it that holds a tile."""
    found = get_object_or_404(OfflineMap, id=map_id)
    lend_connection()
    try:
        file = storage.open(str(found.file))
    except FileNotFoundError as error:
        raise HttpError(404, "The file is missing from the server's storage.") from error
    return download(file, f"{found.name}.pmtiles", "application/vnd.pmtiles", request.headers.get("Range", ""))


@router.get("/hillshade/{zoom}/{x}/{y}", url_name="hillshade")
def hillshade_tile(request: UserRequest, zoom: int, x: int, y: int) -> HttpResponse:
    """A PNG of the relief in the elevation models, clear where they have none."""
    if not (0 <= zoom <= DEEPEST_ZOOM and 0 <= x < 2**zoom and 0 <= y < 2**zoom):
        raise HttpError(404, "There is no such tile.")
    names = terrain_names()
    lend_connection()
    picture = hillshade.tile(tuple(map(storage.local_path, names)), zoom, x, y)
    return HttpResponse(picture, "image/png", headers={"Cache-Control": "private, max-age=86400"})
