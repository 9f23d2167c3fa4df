"""The base maps that this site offers."""

from django.conf import settings
from django.urls import reverse
from django.utils.html import escape
from ninja import Field, Schema

from monitor.maps.hillshade import finest_zoom
from monitor.maps.models import ElevationModel, OfflineMap


class BaseMap(Schema):
    id: str
    name: str
    is_online: bool = False
    tiles: str = Field(default="", description="A URL with `{z}`, `{x}` and `{y}`; empty if there is an `archive`")
    archive: str = Field(default="", description="The URL of a PMTiles file")
    vector_layers: list[str] = Field(default=[], description="Empty when the tiles are pictures")
    bounds: tuple[float, float, float, float] = Field(
        default=(-180, -90, 180, 90), description="West, south, east, north"
    )
    min_zoom: int = 0
    max_zoom: int
    attribution: str = Field(default="", description="HTML")


TOPOGRAPHIC = BaseMap(
    id="topographic",
    name="Topographic",
    is_online=True,
    tiles="https://tile.opentopomap.org/{z}/{x}/{y}.png",
    max_zoom=17,
    attribution='© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a>, SRTM. '
    'Style © <a href="https://opentopomap.org">OpenTopoMap</a> (CC BY-SA)',
)
# The 2016 mosaic, because later ones are for non-commercial use only.
SATELLITE = BaseMap(
    id="satellite",
    name="Satellite",
    is_online=True,
    tiles="https://tiles.maps.eox.at/wmts/1.0.0/s2cloudless_3857/default/g/{z}/{y}/{x}.jpg",
    max_zoom=14,
    attribution='<a href="https://cloudless.eox.at">EOxCloudless</a> by EOX IT Services GmbH '
    "(Contains modified Copernicus Sentinel data 2016)",
)


def online_maps() -> list[BaseMap]:
    tiles, attribution = settings.BASE_MAP["tiles"], settings.BASE_MAP["attribution"]
    street = BaseMap(id="street", name="Street", is_online=True, tiles=tiles, max_zoom=19, attribution=attribution)
    return [street, TOPOGRAPHIC, SATELLITE] if tiles else []


def offline_maps() -> list[BaseMap]:
    uploaded = [_uploaded(model) for model in OfflineMap.objects.order_by("name")]
    terrain = list(ElevationModel.objects.order_by("id"))
    return [*uploaded, _hillshade(terrain)] if terrain else uploaded


def _uploaded(model: OfflineMap) -> BaseMap:
    return BaseMap(
        id=f"file-{model.id}",
        name=model.name,
        archive=reverse("api:offline_map", args=[model.id]),
        vector_layers=model.vector_layers,
        bounds=(model.west, model.south, model.east, model.north),
        min_zoom=model.min_zoom,
        max_zoom=model.max_zoom,
        attribution=escape(model.attribution),
    )


def _hillshade(terrain: list[ElevationModel]) -> BaseMap:
    lons = [lon for model in terrain for lon in ((model.west, model.east) if model.west < model.east else (-180, 180))]
    folder = reverse("api:hillshade", args=[0, 0, 0]).removesuffix("0/0/0")
    return BaseMap(
        id="hillshade",
        name="Hillshade",
        # Browsers keep tiles, so the address changes whenever the set of models does.
        tiles=f"{folder}{{z}}/{{x}}/{{y}}?models={terrain[-1].id}-{len(terrain)}",
        bounds=(min(lons), min(model.south for model in terrain), max(lons), max(model.north for model in terrain)),
        max_zoom=max(finest_zoom(model.cell_m, (model.south + model.north) / 2) for model in terrain),
    )
