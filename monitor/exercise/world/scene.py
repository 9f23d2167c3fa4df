import cv2
import numpy as np

from inference.boxes import Pixels
from monitor.exercise.world.camera import HEIGHT, WIDTH, Camera
from monitor.exercise.world.cover import grow
from monitor.exercise.world.fire import Billboards, Fire
from monitor.exercise.world.land import Land
from monitor.exercise.world.landscape import draw_landscape
from monitor.exercise.world.noise import fractal
from monitor.exercise.world.sprites import Sprites


class Scene:
    """The same seed gives the same country and the same fire."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.land, self.fire = Land(rng), Fire(rng)
        self._tiles, self._sprites = grow(rng), Sprites(rng)
        self._grain = _grain(rng)

    def photograph(self, camera: Camera, time_s: float) -> Pixels:
        picture = draw_landscape(camera, self.land, self._tiles, self.fire, time_s)
        # Grain stands in for leaves on the sides of near trees, which a map from above cannot hold.
        cv2.multiply(picture, self._grain, picture, scale=1 / 128)
        # Flames show through their own smoke, so they go between the plume and a thin veil of its youngest puffs.
        puffs = self.fire.puffs(time_s)
        self._sprites.paint_smoke(picture, camera, puffs)
        self._sprites.paint_flames(picture, camera, self.fire.flames(time_s))
        self._sprites.paint_smoke(picture, camera, Billboards(*(each[puffs.ages < 0.12] for each in puffs)), 0.12)
        return picture


def _grain(rng: np.random.Generator) -> Pixels:
    """Gains around 128, stronger towards the foot of the picture, where the ground is nearest."""
    noise = np.tile(fractal(rng, 1024, 512, 2, 0.4)[:HEIGHT], 2)[:, :WIDTH]
    strength = np.interp(np.arange(HEIGHT), (0.3 * HEIGHT, HEIGHT), (0.6, 13))
    return np.dstack([(128 + noise * strength[:, None]).astype(np.uint8)] * 3)
