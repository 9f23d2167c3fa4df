"""Faults, one after another, each in the middle of a wave of uploads. A fault returns when its cause has ended."""

import itertools
import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import psutil

from tests.faults import pictures
from tests.faults.clients import Fleet
from tests.processes import is_gone
from tests.site import wait_for

DRONES, FIRES, HOT_SHARE, WAVE = 4, 12, 0.1, 64
OUTAGE_S = 3


class Storm:
    def __init__(self, seed, site, ask, console, disk=None, postgresql=None, redis=None):
        self.site, self.ask, self.console = site, ask, console
        self.disk, self.postgresql, self.redis = disk, postgresql, redis
        self.random, self.serials = random.Random(seed), itertools.count()
        self.fleet = Fleet(site, ask("enrol", 1 + DRONES))
        self.resumed_s = defaultdict(list)
        self.answers_when_full = set()
        self.orphans = []
        self.kills = 0

    def blow(self, counts):
        faults = [name for name, count in counts.items() for _ in range(count)]
        self.random.shuffle(faults)
        self.ask("time_the_waits")
        with ThreadPoolExecutor(DRONES) as drones:
            for number, fault in enumerate(faults):
                wave = [drones.submit(self.fleet.send, self._picture(), 1 + n % DRONES) for n in range(WAVE)]
                wave[self.random.randrange(4, WAVE // 2)].result()
                getattr(self, fault)()
                self.resumed_s[fault].append(self._time_an_alert(FIRES + number))
                for upload in wave:
                    upload.result()
                wait_for(lambda: not self.ask("count", "queued"), "the wave to be taken up")
        wait_for(lambda: not self.ask("count", "queued", "analysing"), "the queue to empty")
        wait_for(lambda: all(map(is_gone, self.orphans)), "the orphans to end")

    def kill_worker_mid_task(self):
        self._freeze_an_analyser_at_work()
        self._kill("worker")

    def kill_worker_at_any_moment(self):
        self._kill("worker")

    def kill_analyser(self):
        with suppress(psutil.NoSuchProcess):
            wait_for(self.site.analysers, "an analyser")[0].kill()

    def kill_web(self):
        self._kill("web")

    def kill_supervisor(self):
        """The next one starts at once, on the same port, beside the orphans."""
        self.orphans += psutil.Process(self.site.process.pid).children(recursive=True)
        self.site.process.kill()
        self.site.process.wait()
        self.site.start(urlsplit(self.site.url).port)

    def crash_decoder(self):
        self.fleet.send(pictures.poisonous(next(self.serials), "crash"))

    def hang_decoder(self):
        self.fleet.send(pictures.poisonous(next(self.serials), "hang"))

    def deliver_twice(self):
        """One analyser is made to finish a file that has since been given to another."""
        frozen = self._freeze_an_analyser_at_work()
        self.ask("deliver_again")
        with suppress(psutil.NoSuchProcess):
            frozen.resume()

    def fill_disk(self, meanwhile=lambda: None):
        self.disk.fill()
        name, content, _ = pictures.cool(0)
        self.answers_when_full.add(self.site.request("POST", "uploads", files={"file": (name, content)}).status_code)
        meanwhile()
        for _ in range(10 * OUTAGE_S):
            self.disk.fill()
            time.sleep(0.1)
        self.disk.free()

    def fill_disk_and_kill_worker(self):
        self.fill_disk(lambda: self._kill("worker"))

    def restart_redis_empty(self):
        self.redis.stop()
        time.sleep(OUTAGE_S)
        self.redis.start()

    def restart_postgresql(self):
        self.postgresql.stop("fast")
        self.postgresql.start()

    def crash_postgresql(self):
        self.postgresql.stop("immediate")
        time.sleep(OUTAGE_S)
        self.postgresql.start()

    def _picture(self):
        serial, is_hot, fire = next(self.serials), self.random.random() < HOT_SHARE, self.random.randrange(FIRES)
        return pictures.hot(serial, fire) if is_hot else pictures.cool(serial)

    def _time_an_alert(self, fire):
        """From now until a new fire has been accepted, analysed and heard of by a console."""
        started = time.monotonic()
        upload_id = self.fleet.send(pictures.hot(next(self.serials), fire))
        wait_for(lambda: self.console.has_heard_of(upload_id), "work to resume")
        return time.monotonic() - started

    def _kill(self, subcommand):
        process = wait_for(lambda: self.site.child(subcommand), subcommand)
        self.orphans += process.children(recursive=True)
        process.kill()
        self.kills += 1

    def _freeze_an_analyser_at_work(self):
        analyser = min(wait_for(self.site.analysers, "an analyser"), key=lambda each: each.create_time())
        with suppress(psutil.NoSuchProcess):
            analyser.suspend()
        for _ in range(3):  # in case the wave has passed
            self.fleet.send(pictures.hot(next(self.serials), 0))
        wait_for(lambda: self.ask("count", "analysing") or not self.ask("count", "queued"), "a file to be held")
        return analyser
