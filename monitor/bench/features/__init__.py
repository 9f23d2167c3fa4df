"""Each feature makes its inputs, uses the product, and yields a row only once the answer is known to be right."""

from collections.abc import Callable, Iterator

from monitor.bench.features import agent, exports, grouping, heat, lab, live, offline, pages, uploads
from monitor.bench.rig import Rig
from monitor.bench.stopwatch import Row

# In the order run: first with no server, then on an empty site, then with a season stored.
FEATURES: dict[str, Callable[[Rig], Iterator[Row]]] = {
    "detect": offline.stills,
    "video": offline.video,
    "training": lab.training,
    "upload": uploads.stills,
    "video-upload": uploads.video,
    "resumable": uploads.resumable,
    "card": agent.card,
    "watch": agent.watched_folder,
    "stream": agent.stream,
    "telemetry": uploads.telemetry,
    "thermal": heat.mop_up,
    "geolocation": heat.on_terrain,
    "fan-out": live.fan_out,
    "dataset": lab.dataset,
    "pages": pages.every_page,
    "exports": exports.every_format,
    "backup": exports.backup,
    "grouping": grouping.with_history,
}
