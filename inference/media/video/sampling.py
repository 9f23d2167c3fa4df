"""Which pictures of a clip are analysed.

Each second has an anchor: its first keyframe, which is cheap to decode, or else its first candidate. A candidate
between two anchors is added if it shows what neither neighbour does. The choice depends only on those two seconds, so
it is the same wherever a clip is split or resumed.
"""

import math
from collections.abc import Iterator

from av.video.reformatter import VideoReformatter

from inference.media.video.damage import Damage
from inference.media.video.reel import Entry, Reel
from inference.media.video.source import Source
from inference.media.video.view import View


def sampled_views(source: Source, start_s: float, end_s: float, damage: Damage) -> Iterator[View]:
    damage.watch(start_s, end_s)
    from_s = max(math.floor(start_s) - 1, 0)
    reel = Reel(source.read(from_s, damage), source.codec, damage, from_s)
    for view in _Sampler(reel).views(end_s):
        if view.at_s >= end_s:
            return
        if view.at_s >= start_s:
            yield view


class _Sampler:
    def __init__(self, reel: Reel) -> None:
        self._reel = reel
        self._scaler = VideoReformatter()

    def views(self, end_s: float) -> Iterator[View]:
        last: View | None = None
        passed: list[Entry] = []
        for candidates in self._reel.seconds():
            if found := self._anchor(candidates):
                entry, anchor = found
                passed += [each for each in candidates if each.at_s < entry.at_s]
                # Unless the anchor is a keyframe, the pictures on the way to it have been decoded anyway.
                if last and (not entry.is_keyframe or anchor.differs_from(last)):
                    yield from self._new_views(passed, last, anchor)
                yield anchor
                last, passed = anchor, [each for each in candidates if each.at_s > entry.at_s]
                self._reel.let_go(before=entry)
            else:
                last, passed = None, []
                self._reel.let_go(before=candidates[-1])
            if candidates[0].at_s >= end_s:
                return
        if last:
            yield from self._new_views(passed, last, None)

    def _anchor(self, candidates: list[Entry]) -> tuple[Entry, View] | None:
        """A patched picture is better than none: a fire may still show in it."""
        patched = None
        for entry in sorted(candidates, key=lambda entry: not entry.is_keyframe):
            if view := self._view(entry):
                if not view.frame.is_corrupt:
                    return entry, view
                patched = patched or (entry, view)
        return patched

    def _new_views(self, entries: list[Entry], last: View, following: View | None) -> Iterator[View]:
        for entry in entries:
            view = self._view(entry)
            if view and view.differs_from(last) and (following is None or view.differs_from(following)):
                yield (last := view)

    def _view(self, entry: Entry) -> View | None:
        frame = self._reel.picture(entry)
        return None if frame is None else View(entry.at_s, frame, self._scaler)
