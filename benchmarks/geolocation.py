"""How far off positions are, whether the stated radius holds them, and what a frame costs.

    python -m benchmarks.geolocation DRONE_SAMPLES

Times are process CPU time.
"""

import argparse
import json
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image

from inference.geo import Location, Terrain, distance_m, footprint, locate, locate_box
from inference.geo.earth import Place
from inference.media.metadata import Accuracy, Metadata, Overrides, Pose, metadata_for, read_metadata

Trial = tuple[Location | None, Place]
Step = Callable[[Metadata, Terrain | None], object]
CELLS = 10_000
PLUMES = ((1150, 1000, 1250, 1125), (1950, 1250, 2050, 1350), (3150, 1700, 3250, 1800))
WORK: dict[str, Step] = {
    "1 sighting": lambda metadata, terrain: locate_box(metadata, "smoke", PLUMES[0], terrain),
    "3 sightings": lambda metadata, terrain: [locate_box(metadata, "smoke", box, terrain) for box in PLUMES],
    "a footprint": footprint,
}


def report(title: str, trials: list[Trial]) -> None:
    placed = [
        (distance_m(location.lat, location.lon, *truth), location.error_m)
        for location, truth in trials
        if location and location.lat is not None and location.lon is not None
    ]
    errors, radii = np.array(placed).T
    print(
        f"{title:<58} {len(placed):>3}/{len(trials):<3} error {np.median(errors):6.2f} m (max {errors.max():6.1f})"
        f"  radius {np.median(radii):5.1f} m  inside {np.mean(errors <= radii):4.0%}"
    )


def real_frames(folder: Path) -> None:
    truth = json.loads((folder / "ground_truth.json").read_text())

    def trial(point: dict[str, float], image: str, dem: str | None) -> Trial:
        metadata = read_metadata(Image.open(folder / image))
        width, height = metadata.camera.size_wh
        terrain = Terrain([folder / dem]) if dem else None
        location = locate(metadata, point.get("x", width / 2), point.get("y", height / 2), terrain)
        return location, Place(point["lat"], point["lon"])

    for title, dem in (("P4 RTK, surface model", truth["p4rtk"]["dem"]), ("P4 RTK, no terrain", None)):
        report(title, [trial(point, point["image"], dem) for point in truth["p4rtk"]["points"]])
    for point in truth["laser"] + truth["openathena"]:
        report(Path(point["image"]).name, [trial(point, point["image"], point.get("dem"))])


def simulated_flights(dem: Path, count: int = 500) -> None:
    """Real hills, and sensors as noisy as the model assumes: this tests the geometry and the guesses about relief."""
    terrain = Terrain([dem])
    flights = list(_flights(terrain, count))
    cases: dict[str, tuple[Callable[[Pose], Pose], Terrain | None]] = {
        "altitude": (lambda pose: replace(pose, height_m=None), terrain),
        "height and home": (lambda pose: replace(pose, alt_m=None), terrain),
        "height alone": (lambda pose: replace(pose, alt_m=None, home_lat=None, home_lon=None), terrain),
        "height, no terrain": (lambda pose: replace(pose, home_lat=None, home_lon=None), None),
    }
    for title, (known, model) in cases.items():
        trials = [(locate(replace(frame, pose=known(pose)), *xy, model), truth) for frame, pose, xy, truth in flights]
        report(f"simulated, {dem.stem[:22]}, {title}", trials)


def _flights(terrain: Terrain, count: int) -> Iterator[tuple[Metadata, Pose, tuple[float, float], Place]]:
    """60 to 150 m over the ground, up to 500 m from the take-off point, looking 20 to 90 degrees down."""
    random, sigma = np.random.default_rng(0), Accuracy()
    west, south, east, north = terrain.models[0].bounds
    frame = metadata_for((4000, 3000), Overrides(hfov=70))
    for _ in range(count):
        drone = Place(
            south + (north - south) * random.uniform(0.3, 0.7), west + (east - west) * random.uniform(0.3, 0.7)
        )
        distance, azimuth = random.uniform(0, 500), random.uniform(0, 2 * math.pi)
        home = drone.at(distance * math.sin(azimuth), distance * math.cos(azimuth))
        under, take_off = terrain.heights(*np.array([drone, home]).T).metres
        alt_m, yaw, pitch = under + random.uniform(60, 150), random.uniform(0, 360), random.uniform(-90, -20)
        xy = (random.uniform(0, 4000), random.uniform(0, 3000))
        exact = Pose(*drone, alt_m, yaw=yaw, pitch=pitch, accuracy=Accuracy(0.01, 0.01, 0.01, 0.01))
        truth = locate(replace(frame, pose=exact), *xy, terrain)
        if truth and truth.method == "terrain" and truth.lat is not None and truth.lon is not None:
            noisy = Pose(
                *drone.at(*random.normal(0, sigma.position_m, 2)),
                alt_m=random.normal(alt_m, sigma.alt_m),
                height_m=random.normal(alt_m - take_off, 2),
                home_lat=home.lat,
                home_lon=home.lon,
                yaw=random.normal(yaw, sigma.yaw_deg),
                pitch=random.normal(pitch, sigma.tilt_deg),
                roll=random.normal(0, sigma.tilt_deg),
            )
            yield frame, noisy, xy, Place(truth.lat, truth.lon)


def speed(picture: Path) -> None:
    """The quickest of three flights, since a busy machine also slows the CPU. Each starts with a cold tile cache."""
    data = picture.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        dem = Path(folder) / "hills.tif"
        middle = _write_hills(dem)
        for ground, paths in (("no terrain", []), (f"{CELLS} x {CELLS} cells", [dem])):
            for work, step in WORK.items():
                flights = [_time_flight(data, middle, Terrain(paths) if paths else None, step) for _ in range(3)]
                times_ms = min(flights, key=np.median)
                print(
                    f"{f'metadata and {work}, {ground}':<58} median {np.median(times_ms):.2f} ms"
                    f"  mean {np.mean(times_ms):.2f}  95th percentile {np.percentile(times_ms, 95):.2f}"
                )


def _time_flight(data: bytes, middle: Place, terrain: Terrain | None, step: Step) -> list[float]:
    """300 frames along 9 km, from the file's bytes onwards."""
    times_ms = []
    for frame in range(300):
        lat, lon = middle.at(30 * frame - 4500, 10 * frame - 1500)
        form = Overrides(lat=lat, lon=lon, height_m=100, pitch=-35)
        started = time.process_time()
        step(read_metadata(Image.open(BytesIO(data)), form), terrain)
        times_ms.append(1000 * (time.process_time() - started))
    return times_ms


def _write_hills(path: Path) -> Place:
    transform = rasterio.transform.from_origin(500_000 - CELLS / 2, CELLS, 1, 1)
    layout = {"width": CELLS, "height": CELLS, "count": 1, "dtype": "float32", "tiled": True}
    with rasterio.open(path, "w", driver="GTiff", crs="EPSG:32611", transform=transform, **layout) as file:
        across = np.sin(np.arange(CELLS, dtype=np.float32) / 300)
        for top in range(0, CELLS, 256):
            down = np.cos(np.arange(top, min(top + 256, CELLS), dtype=np.float32) / 400)
            file.write(500 + 60 * np.outer(down, across), 1, window=((top, top + len(down)), (0, CELLS)))
        lon, lat = file.lnglat()
    return Place(lat, lon)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="the folder that holds geolocation/ and stills/")
    samples = parser.parse_args().samples
    real_frames(samples / "geolocation")
    for dem in ("skydio2_catalina_dem", "south_africa_hilly_24m_compound_crs", "skydio_x2_thermal_dem"):
        simulated_flights(samples / "geolocation" / f"{dem}.tif")
    speed(samples / "stills" / "dji_phantom3_fc300s_nadir_fullsize.jpg")


if __name__ == "__main__":
    main()
