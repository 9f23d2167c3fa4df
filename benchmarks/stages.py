"""Where a frame's CPU time goes on a patrol: decoding, each network, and everything else.

python -m benchmarks.stages DATA
"""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from benchmarks.patrol import SIZES, enlarged, patrol_sources
from inference.media import decoding, still
from inference.pipeline import Pipeline
from inference.serving.session import Session

PICTURES = 100


def stages(pipeline: Pipeline, pictures: list[Path]) -> str:
    spent_ms: defaultdict[str, float] = defaultdict(float)
    calls: Counter[str] = Counter()

    def timed(function: Callable[..., Any], name_of: Callable[[Any], str]) -> Callable[..., Any]:
        def call(first: Any, *others: Any) -> Any:
            began = time.process_time()
            result = function(first, *others)
            spent_ms[name_of(first)] += 1000 * (time.process_time() - began) / len(pictures)
            calls[name_of(first)] += 1
            return result

        return call

    analyse = timed(lambda path: pipeline.analyse(still.open_still(path)), lambda _: "all")
    with (
        patch.object(still, "decode_jpeg", timed(decoding.decode_jpeg, lambda _: "decoding")),
        patch.object(Session, "_infer", timed(Session._infer, lambda session: str(session.card.name))),
    ):
        for path in pictures:
            analyse(path)
    whole_ms = spent_ms.pop("all")
    parts = ", ".join(f"{name} {ms:.1f} in {calls[name] / len(pictures):.2f} calls" for name, ms in spent_ms.items())
    return f"{whole_ms:.1f} ms, {whole_ms / sum(spent_ms.values()):.2f} times decoding and networks: {parts}"


def main(data: Path) -> None:
    (pipeline := Pipeline()).warm_up()
    for name, size_wh in SIZES.items():
        with TemporaryDirectory() as scratch:
            print(f"{name}: {stages(pipeline, enlarged(patrol_sources(data, PICTURES), size_wh, Path(scratch)))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
