"""What people will miss once there is no internet."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from inference import geo
from monitor.accounts.links import first_admin_path
from monitor.maps.archives import ArchiveError, inspect_archive
from monitor.maps.models import ElevationModel, MapFile, OfflineMap
from monitor.operations.doctor.findings import Finding, Grade
from monitor.system.storage import StorageUnavailableError, storage

Place = tuple[float, float]

ADD_TERRAIN = "Add a GeoTIFF of the area under Elevation models at /admin/."
ADD_MAP = "Add a PMTiles file of the area under Offline maps at /admin/."


def terrain(places: Sequence[Place]) -> Iterator[Finding]:
    usable: list[Path] = []
    for model in ElevationModel.objects.all():
        try:
            geo.ElevationModel(path := storage.local_path(str(model.file)))
            usable.append(path)
        except geo.TerrainError as error:
            yield Finding(Grade.FAILED, str(error), "Delete it under Elevation models at /admin/, and add it again.")
    surface = geo.Terrain(usable)
    gaps = [(lat, lon) for lat, lon in places if np.isnan(surface.heights(np.array([lat]), np.array([lon])).metres[0])]
    if gaps or not usable:
        text = f"No elevation model{_of(gaps)}, so fires are placed as if the ground were flat."
        yield Finding(Grade.NOT_OFFLINE, text, ADD_TERRAIN)
    else:
        yield Finding(Grade.OK, _covering(ElevationModel.objects.all(), places))


def base_map(places: Sequence[Place]) -> Iterator[Finding]:
    usable = []
    for model in OfflineMap.objects.all():
        try:
            with storage.open(str(model.file)) as file:
                inspect_archive(file, file.size)
            usable.append(model)
        except StorageUnavailableError:
            raise
        except (ArchiveError, OSError) as error:
            yield Finding(
                Grade.FAILED, f"{model}: {error}", "Delete it under Offline maps at /admin/, and add it again."
            )
    gaps = [
        (lat, lon)
        for lat, lon in places
        if not any(each.south <= lat <= each.north and each.west <= lon <= each.east for each in usable)
    ]
    if gaps or not usable:
        text = f"No offline map{_of(gaps)}. With no internet there are no roads or names, only terrain if you have it."
        yield Finding(Grade.NOT_OFFLINE, text, ADD_MAP)
    else:
        yield Finding(Grade.OK, _covering(usable, places))


def people() -> Iterator[Finding]:
    if first_admin_path():
        yield Finding(
            Grade.WARNING, "No admin can sign in.", "Open the link that `emberwatch add_user NAME --role admin` prints."
        )
    else:
        yield Finding(Grade.OK, "An admin can sign in.")


def _of(gaps: Sequence[Place]) -> str:
    return f" covers {' or '.join(f'{lat:g},{lon:g}' for lat, lon in gaps)}" if gaps else ""


def _covering(files: Iterable[MapFile], places: Sequence[Place]) -> str:
    areas = "; ".join(
        f"{each} ({each.south:.2f},{each.west:.2f} to {each.north:.2f},{each.east:.2f})" for each in files
    )
    return f"{areas}." if places else f"{areas}. Give --at LAT,LON to check where you will fly."
