"""How far off positions are, and whether the stated radius holds them.

python -m benchmarks.geolocation DRONE_SAMPLES
"""

import argparse
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from inference.geo import Location, Terrain, distance_m, locate
from inference.geo.earth import Place
from inference.media.metadata import Accuracy, Metadata, Overrides, Pose, metadata_for, read_metadata

Trial = tuple[Location | None, Place]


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="the folder that holds geolocation/")
    samples = parser.parse_args().samples
    real_frames(samples / "geolocation")
    for dem in ("skydio2_catalina_dem", "south_africa_hilly_24m_compound_crs", "skydio_x2_thermal_dem"):
        simulated_flights(samples / "geolocation" / f"{dem}.tif")


if __name__ == "__main__":
    main()
