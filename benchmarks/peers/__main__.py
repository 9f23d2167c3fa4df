"""Emberwatch beside Ultralytics and SAHI, from JPEG files to results.

    python -m benchmarks.peers DATA [720p] [1080p] [12MP] [4K]

4K needs `pip install --no-deps sahi`; its own dependencies would replace the headless OpenCV.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.patrol import SIZES, enlarged, patrol_sources
from benchmarks.peers.race import Call, Time, elsewhere, race

ROUNDS, PICTURES_A_ROUND, WARM_UP = 4, 75, 20
BEST_SHAPE_HW = {"720p": (256, 448), "1080p": (256, 448), "12MP": (352, 448), "4K": (448, 448)}
SLICE_SIDES = (448, 896, 1344, 2160)


def on_patrol(size: str, data: Path, exported: Path, scratch: Path) -> None:
    sources = patrol_sources(data, ROUNDS * PICTURES_A_ROUND + WARM_UP)
    *rounds, warm_up = (
        enlarged(sources[start : start + PICTURES_A_ROUND], SIZES[size], scratch / str(start))[0].parent
        for start in range(0, len(sources), PICTURES_A_ROUND)
    )
    entries: dict[str, Call] = {
        "our detector": ("ours.detector",),
        "Ultralytics, PyTorch": ("theirs.on_pytorch",),
        "Ultralytics, INT8 OpenVINO": ("theirs.on_openvino", exported, BEST_SHAPE_HW[size]),
        "our pipeline": ("ours.pipeline",),
        "our pipeline, low sensitivity": ("ours.pipeline", "low"),
        "YOLOv5n, PyTorch": ("theirs.yolov5n",),
    }
    times = race(entries, warm_up, rounds)
    show(size, times, "our detector", ["Ultralytics, PyTorch", "Ultralytics, INT8 OpenVINO"])
    show(size, times, "our pipeline", ["YOLOv5n, PyTorch"])
    show(size, times, "our pipeline, low sensitivity", ["YOLOv5n, PyTorch"])


def on_small_flames(data: Path, exported: Path, scratch: Path) -> None:
    flames = sorted(data.glob("field/fire/small-flame_*"))
    for folder, paths in {"all": flames, "first": flames[:1]}.items():
        (scratch / folder).mkdir(parents=True)
        for path in paths:
            (scratch / folder / path.name).symlink_to(path)
    peers: dict[str, Call] = {f"SAHI, {side} px slices": ("theirs.sahi", exported, side) for side in SLICE_SIDES}
    times = race({"our pipeline": ("ours.pipeline",), **peers}, scratch / "first", [scratch / "all"] * ROUNDS)
    show("4K", times, "our pipeline", list(peers))


def show(size: str, times: dict[str, Time], ours: str, peers: list[str]) -> None:
    for name in (ours, *peers):
        took, by = times[name], times[ours]
        ratios = f"  {took.wall_ms / by.wall_ms:.1f}x, in CPU time {took.cpu_ms / by.cpu_ms:.1f}x" * (name != ours)
        print(f"{size:6}{name:38}{took.wall_ms:7.1f} ms{took.cpu_ms:7.1f} CPU-ms{took.flames:4} with flame{ratios}")


def main(data: Path, sizes: list[str]) -> None:
    with TemporaryDirectory() as scratch:
        exports = {
            shape: elsewhere(("theirs.export_int8", shape, data, Path(scratch, str(shape[0]))))
            for shape in {BEST_SHAPE_HW[size] for size in sizes}
        }
        for size in sizes:
            if size == "4K":
                on_small_flames(data, exports[BEST_SHAPE_HW[size]], Path(scratch, size))
            else:
                on_patrol(size, data, exports[BEST_SHAPE_HW[size]], Path(scratch, size))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or list(BEST_SHAPE_HW))
