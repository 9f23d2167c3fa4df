"""python -m tests.security.fuzz PARSER FOLDER [libFuzzer's options]. Needs the `fuzz` extra."""

import sys
import warnings
from pathlib import Path

import atheris

# atheris never frees what a comparison returns, and in radiometry that is an array the size of the frame.
with atheris.instrument_imports(include=["inference", "monitor"], exclude=["inference.media.thermal.radiometry"]):
    from tests.security.parsers import PARSERS

EXTREMES = ["0001", "9999", "1e308", "1e-320", "9" * 60, "-0", "NaN", "Infinity", "null", "[]", "{}", "&#", " " * 60]

if __name__ == "__main__":
    program, name, folder, *options = sys.argv
    parse, seeds = PARSERS[name]
    (corpus := Path(folder, name)).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    (words := Path(folder, "words")).write_text("".join(f'"{word}"\n' for word in EXTREMES))
    warnings.simplefilter("ignore")
    defaults = ["-max_total_time=90", "-timeout=5", "-rss_limit_mb=1000", "-max_len=8000", "-print_final_stats=1"]
    atheris.Setup([program, *defaults, f"-dict={words}", f"-artifact_prefix={corpus}-", *options, str(corpus)], parse)
    atheris.Fuzz()
