"""What the features are tried on at one size. The server starts, and the season is stored, when first needed."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from monitor.bench.client import Client
from monitor.bench.errors import BenchError, NoSiteError
from monitor.bench.inputs import frames
from monitor.bench.inputs.season import Season, store_season
from monitor.bench.site import Site, web_process
from monitor.bench.stopwatch import Timing, repeated

LARGER = 10
ENOUGH_CPU_S = 0.15
INCIDENTS, OPEN, MOST_OPEN = 100, 50, 200


class Rig(ExitStack):
    def __init__(self, scale: float, is_large: bool) -> None:
        super().__init__()
        self._scale, self._multiple = scale, LARGER if is_large else 1
        self.site = Site(Path(self.enter_context(TemporaryDirectory(prefix="emberwatch-bench-"))))

    def size(self, usual: int) -> int:
        return max(round(usual * self._scale), 1) * self._multiple

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.site.folder))

    def repeat(self, size: int, ask: Callable[[], object]) -> Timing:
        return repeated(size, ask, web_process(), ENOUGH_CPU_S * self._scale)

    @cached_property
    def client(self) -> Client:
        try:
            token = self.site.add_drone("Kestrel")
            client = self.enter_context(closing(Client(self.enter_context(self.site.serving()), token)))
        except BenchError as error:
            raise NoSiteError(f"The site did not start. {error}") from error
        for upload_id in [client.upload(frames.visible(False), archive=True) for _ in range(4)]:
            client.result(upload_id)  # a model's first run is its slowest
        return client

    @cached_property
    def season(self) -> Season:
        """As many incidents are open at either size: it is history that grows."""
        still_open = min(self.size(OPEN) // self._multiple, MOST_OPEN)
        return store_season(self.site, self.client, self.size(INCIDENTS), still_open)
