"""Speed and peak memory of `emberwatch detect` on a 1080p30 H.264 clip, and on one ten times as long.

    python -m benchmarks.video ANY_VIDEO [--seconds 60] [--keyframe-every 30] [--megabits 20]

The clips are made from ANY_VIDEO by ffmpeg. Times are of the whole command, so they include loading the models.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.clips import ffmpeg, write_srt

ENCODED_S = 10  # longer clips repeat this much
MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024


def measure(clip: Path, seconds: int) -> str:
    command = [sys.executable, str(Path(__file__).parents[1] / "manage.py"), "detect", str(clip), "--json"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as detect:
        times = [json.loads(line)["time_s"] for line in detect.stdout or ()]
        _, status, usage = os.wait4(detect.pid, 0)
    elapsed_s = time.perf_counter() - began
    if status or not set(map(int, times)) >= set(range(seconds)):
        sys.exit(f"detect did not cover all of {clip.name}.")
    return (
        f"{seconds} s: {len(times)} samples in {elapsed_s:.1f} s, {seconds / elapsed_s:.1f} x real time, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, peak {usage.ru_maxrss / MAXRSS_PER_MB:.0f} MB"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--seconds", type=int, default=60, help="of the shorter clip")
    parser.add_argument("--keyframe-every", type=int, default=30, metavar="FRAMES")
    parser.add_argument("--megabits", type=int, default=20, help="a second")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        source = ["-stream_loop", -1, "-i", options.source, "-t", min(options.seconds, ENCODED_S), "-an"]
        coding = ["-c:v", "libx264", "-preset", "superfast", "-g", options.keyframe_every, "-sc_threshold", 0]
        picture = ["-vf", "scale=1920:1080,fps=30", "-pix_fmt", "yuv420p", "-b:v", f"{options.megabits}M"]
        piece = ffmpeg(*source, *coding, *picture, Path(scratch, "piece.mp4"))
        for seconds in (options.seconds, 10 * options.seconds):
            clip = ffmpeg("-stream_loop", -1, "-i", piece, "-t", seconds, "-c", "copy", Path(scratch, f"{seconds}.mp4"))
            write_srt(clip.with_suffix(".srt"), seconds, per_second=30)
            print(measure(clip, seconds), flush=True)


if __name__ == "__main__":
    main()
