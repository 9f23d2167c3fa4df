"""The seconds of a clip in which finding nothing is not an all-clear."""

import math

from inference.media.video.container import timecode

MOST_LISTED = 5


class Damage:
    def __init__(self) -> None:
        self._spans: list[tuple[int, int]] = []
        self.watch(0, math.inf)

    def watch(self, start_s: float, end_s: float) -> None:
        """Reading runs on either side of a part. Damage there is for the neighbouring part to report."""
        self._start_s, self._end_s = start_s, end_s

    def note(self, from_s: float, to_s: float | None = None) -> None:
        first = max(math.floor(from_s), math.floor(self._start_s))
        last = math.ceil(min(math.floor(from_s) + 1 if to_s is None else to_s, self._end_s))
        if first >= last:
            return
        apart = [span for span in self._spans if span[1] < first or span[0] > last]
        joined = [(first, last), *(span for span in self._spans if span not in apart)]
        self._spans = sorted([*apart, (min(span[0] for span in joined), max(span[1] for span in joined))])

    def __str__(self) -> str:
        if not self._spans:
            return ""
        spans = ", ".join(f"{timecode(first)} to {timecode(last)}" for first, last in self._spans[:MOST_LISTED])
        if len(self._spans) > MOST_LISTED:
            spans += f" and in more places up to {timecode(self._spans[-1][1])}"
        return f"The video is damaged from {spans}: a fire there may have been missed."
