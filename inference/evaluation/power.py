"""Watts over a span of time: from the processor's RAPL counters, or from the log of a meter on the power lead."""

import csv
import math
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

RAPL = Path("/sys/class/powercap")
UNITS = {
    "watts": {"w": 1, "watts": 1, "mw": 0.001},
    "volts": {"v": 1, "volts": 1, "mv": 0.001},
    "amps": {"a": 1, "amps": 1, "ma": 0.001},
}
FORMAT = "It needs a first row that names `time` and either `watts`, or `volts` and `amps`."
CELLS = "Times are Unix seconds or ISO 8601, and numbers have a decimal point."


class MeterError(Exception):
    pass


class Rapl:
    """Counts from when it is made. Most systems let only root read the counters."""

    def __init__(self, root: Path = RAPL) -> None:
        self._root = root
        self._start = self._counters()

    def joules(self) -> float | None:
        if not self._start or (now := self._counters()).keys() != self._start.keys():
            return None
        return sum((now[name][0] - count) % wrap for name, (count, wrap) in self._start.items()) / 1e6

    def _counters(self) -> dict[Path, tuple[int, int]]:
        """Whole packages only: the other zones are parts of them, or hold them."""
        try:
            return {
                zone: (int((zone / "energy_uj").read_text()), int((zone / "max_energy_range_uj").read_text()))
                for zone in self._root.glob("intel-rapl:*")
                if (zone / "name").read_text().startswith("package")
            }
        except OSError:
            return {}


@dataclass(frozen=True)
class MeterLog:
    path: Path
    times: NDArray[np.float64]
    watts: NDArray[np.float64]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            text = path.read_text("utf-8-sig", errors="replace")
            lines = csv.reader(text.splitlines(), delimiter=max(",;\t", key=text.lstrip().partition("\n")[0].count))
            header, *rows = [(lines.line_num, row) for row in lines if "".join(row).strip()] or [(0, [])]
        except (OSError, csv.Error) as error:
            raise MeterError(f"{path}: {error}") from error
        words = [re.findall("[a-z]+", name.lower()) or [""] for name in header[1]]
        clock = next((index for index, name in enumerate(words) if name[0] in ("time", "timestamp")), None)
        found = {
            quantity: (index, units[name[-1]])
            for quantity, units in UNITS.items()
            for index, name in enumerate(words)
            if name[-1] in units
        }
        factors = [found.get(name) for name in (["watts"] if "watts" in found else ["volts", "amps"])]
        if clock is None or not all(factors) or len(words) < 2 or not rows:
            raise MeterError(f"{path} is not a power log. {FORMAT}")
        samples = []
        for number, row in rows:
            try:
                watts = math.prod(float(row[index]) * scale for index, scale in filter(None, factors))
                samples.append((_seconds(row[clock].strip()), watts))
                if any(row[len(words) :]) or not math.isfinite(sum(samples[-1])):
                    raise ValueError("more cells than the first row names, or one that is not a number")
            except (ValueError, IndexError, OverflowError) as error:
                raise MeterError(f"{path}, line {number}: {error}. {CELLS}") from error
        return cls(path, *np.array(sorted(samples)).T)

    def mean_watts(self, start: float, end: float) -> float:
        inside = self.watts[(self.times >= start) & (self.times <= end)]
        slack = (end - start) / 4
        if len(inside) < 2 or self.times[0] > start + slack or self.times[-1] < end - slack:
            span = " to ".join(f"{datetime.fromtimestamp(each).astimezone():%F %T %Z}" for each in (start, end))
            raise MeterError(f"{self.path} does not cover {span}. Its times must be this machine's.")
        return float(inside.mean())


def _seconds(text: str) -> float:
    """A time without a zone is this machine's."""
    return datetime.fromisoformat(text).timestamp() if ":" in text else float(text)
