"""Ranks spooled frames by the server's own pipeline, run here. It decides the order, never what is sent."""

import asyncio
from contextlib import suppress

from agent.errors import PushError, UnreadableError
from agent.parcel import Parcel, Rank
from agent.spool import Spool
from agent.terminal import say, warn
from inference.analysis import Verdict
from inference.child import Analyser, ChildCrashedError, ChildUnavailableError
from inference.jobs import Circumstances, StillJob
from inference.media.errors import UnreadableMedia
from inference.options import PipelineOptions

DEADLINE_S = 60
POLL_S = 0.05
RESTART_PAUSE_S = 5
SAMPLE_EVERY_S = 30


class Screener:
    def __init__(self, spool: Spool, options: PipelineOptions, mop_up: bool) -> None:
        self._spool, self._mop_up = spool, mop_up
        self._analyser = Analyser(options, DEADLINE_S)
        self._sampled_periods: set[float] = set()

    async def run(self) -> None:
        try:
            try:
                await asyncio.to_thread(self._analyser.start)
            except ChildUnavailableError as error:
                raise PushError(str(error)) from error
            say("Analysing on board.")
            while True:
                await self._screen_next()
        finally:
            if process := self._analyser.process:
                process.kill()  # not `stop`, which closes the pipe that another thread may be waiting on

    async def _screen_next(self) -> None:
        if not (parcel := self._spool.next_to_screen()):
            return await asyncio.sleep(POLL_S)
        try:
            verdict = await asyncio.to_thread(self._verdict, parcel)
        except ChildUnavailableError as error:
            warn(f"{error}. Frames are sent without a verdict until it is back.")
            return await asyncio.sleep(RESTART_PAUSE_S)
        if verdict == Verdict.ALERT:
            say(f"Alert on board: {parcel.name}", "bold red")
        return self._spool.screened(parcel, self.rank_for(parcel, verdict))

    def _verdict(self, parcel: Parcel) -> Verdict | None:
        """None where there is none to be had: the file keeps its place, and the server has its say."""
        self._analyser.start()
        with suppress(UnreadableError, UnreadableMedia, ChildCrashedError):
            if data := self._spool.read(parcel):
                return self._analyser.analyse(StillJob(data, Circumstances(mop_up=self._mop_up))).verdict
        return None

    def rank_for(self, parcel: Parcel, verdict: Verdict | None) -> Rank:
        if verdict != Verdict.CLEAR:
            return {Verdict.ALERT: Rank.ALERT, Verdict.REVIEW: Rank.REVIEW, None: parcel.rank}[verdict]
        period = parcel.taken_at // SAMPLE_EVERY_S
        if period in self._sampled_periods:
            return Rank.CLEAR
        self._sampled_periods.add(period)
        return Rank.SAMPLE
