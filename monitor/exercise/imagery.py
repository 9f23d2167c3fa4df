"""What the drones' cameras see: generated country, or someone's own pictures."""

from collections import deque
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Protocol

from PIL import Image

from inference.media.errors import UnreadableMedia
from inference.media.header import probe
from inference.media.still import open_still
from monitor.exercise.errors import ExerciseError
from monitor.exercise.world.camera import Camera
from monitor.exercise.world.scene import Scene


class Picture(NamedTuple):
    name: str
    content: bytes


class Imagery(Protocol):
    def take(self, camera: Camera, time_s: float) -> Picture | None:
        """None when there are no more."""


class Generated:
    def __init__(self, seed: int) -> None:
        self._scene = Scene(seed)

    def take(self, camera: Camera, time_s: float) -> Picture:
        Image.fromarray(self._scene.photograph(camera, time_s)).save(encoded := BytesIO(), "JPEG", quality=88)
        return Picture(f"patrol-{time_s:06.1f}s.jpg", encoded.getvalue())


class Folder:
    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        from inference.batch import pictures_under  # late, because it loads OpenVINO

        if not folder.is_dir():
            raise ExerciseError(f"{folder} is not a folder.")
        self._left, self._say = deque(sorted(pictures_under([folder]))), say
        if not self._left:
            raise ExerciseError(f"There are no pictures in {folder}.")

    def take(self, camera: Camera, time_s: float) -> Picture | None:
        while self._left:
            path = self._left.popleft()
            try:
                return Picture(path.name, _checked(path))
            except (UnreadableMedia, OSError) as error:
                self._say(f"Passed over {path}: {getattr(error, 'strerror', error)}")
        return None


def _checked(path: Path) -> bytes:
    with path.open("rb") as file:
        probe(file)  # before a long video is read whole
        content = file.read()
    open_still(content)
    return content
