import cv2
import numpy as np
import pytest

from inference.geo import distance_m, locate
from inference.geo.earth import Place
from inference.media.metadata import Overrides, metadata_for
from inference.media.still import open_still
from inference.pipeline import Pipeline
from monitor.exercise.imagery import Generated
from monitor.exercise.world import cover
from monitor.exercise.world.camera import HEIGHT, WIDTH, Camera
from monitor.exercise.world.landscape import draw_landscape
from monitor.exercise.world.patrol import SPEED_M_S, Circuit, Patrol, pose_of
from monitor.exercise.world.scene import Scene

ORIGIN = Place(-33.7, 150.3)
CAMERAS = [Camera(-250, 40, 110, 95, -13), Camera(120, 200, 140, 200, -30, hfov=50), Camera(30, -110, 100, 350, -45)]


@pytest.fixture(scope="module")
def scene():
    return Scene(seed=1)


def fields_of(camera):
    return Overrides(**pose_of(camera, ORIGIN), home_lat=ORIGIN.lat, home_lon=ORIGIN.lon)


def metres_off(camera, x, y, east, north):
    found = locate(metadata_for((WIDTH, HEIGHT), fields_of(camera)), x, y)
    return distance_m(found.lat, found.lon, *ORIGIN.at(east, north))


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize(("east", "north"), [(0, 0), (60, -25), (-30, 45)])
def test_a_ground_point_projects_where_locate_puts_it_back(camera, east, north):
    (x,), (y,), _ = camera.project([(east, north, 0)])
    assert metres_off(camera, x, y, east, north) < 0.1


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_ground_is_drawn_through_the_same_camera(scene, camera):
    """A white spot on bare ground, where the land is level with the take-off point."""
    tile = np.zeros((cover.SIDE, cover.SIDE, 4), np.uint8)
    cv2.circle(tile, (cover.SIDE // 2, cover.SIDE // 2), 4, (255, 255, 255, 0), cv2.FILLED)
    marked, bare = (draw_landscape(camera, scene.land, [each], scene.fire, 0) for each in (tile, 0 * tile))
    change = cv2.absdiff(marked, bare)[..., 1]
    change[: HEIGHT // 3] = 0  # the tile repeats in the distance
    rows, columns = np.nonzero(change > change.max() / 2)
    assert metres_off(camera, columns.mean() + 0.5, rows.mean() + 0.5, 0, 0) < 1.5


def test_a_seed_fixes_the_picture_and_the_fire_moves_on(scene):
    picture = scene.photograph(CAMERAS[0], 10)
    assert picture.shape == (HEIGHT, WIDTH, 3)
    assert np.array_equal(picture, Scene(seed=1).photograph(CAMERAS[0], 10))
    assert not np.array_equal(picture, Scene(seed=2).photograph(CAMERAS[0], 10))
    assert not np.array_equal(picture, scene.photograph(CAMERAS[0], 12))


@pytest.mark.parametrize("route", [Patrol(1), Patrol(8), Circuit(2)])
def test_drones_fly_steadily_along_their_headings(route):
    for drone in range(route.drones):
        for time_s in range(60):
            (here, heading), (there, _) = (route.position(drone, at) for at in (time_s, time_s + 1))
            step = SPEED_M_S * np.sin(np.radians(heading)), SPEED_M_S * np.cos(np.radians(heading))
            assert (there.east - here.east, there.north - here.north) == pytest.approx(step, abs=0.5)


def test_the_shipped_models_find_the_fire_where_it_is_and_nothing_before_it():
    pipeline, imagery = Pipeline(), Generated(seed=1)

    def analyse(drone, time_s):
        camera = Patrol(3).position(drone, time_s).camera
        return pipeline.analyse(open_still(imagery.take(camera, time_s).content, fields_of(camera)))

    for drone in range(3):
        before, after = analyse(drone, 2), analyse(drone, 40)
        assert (before.verdict, before.unseen, after.verdict) == ("clear", None, "alert")
        best = min((each.location for each in after.detections if each.location.error_m), key=lambda at: at.error_m)
        assert distance_m(best.lat, best.lon, *ORIGIN) < best.error_m
