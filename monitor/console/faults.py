"""Whether an empty list of incidents can be believed. Consoles show these, and the scheduler reports some outside."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.utils import timezone

from inference.stream import StreamState
from monitor.dispatch.duties import undelivered
from monitor.fleet.models import Drone, State
from monitor.ingest import health, promoted
from monitor.ingest.health import Fault, QueueState
from monitor.streams.models import Stream
from monitor.system.disk import disk_warning

BACKLOG = timedelta(seconds=30)


def current_faults(queue: QueueState, drones: Iterable[Drone], streams: Iterable[Stream]) -> list[Fault]:
    silent = [_silence(drone) for drone in drones if is_silent(drone)]
    blind = [_blindness(stream) for stream in streams if _is_blind(stream) and not is_silent(stream.drone)]
    return [*_of_analysis(queue), *_of_the_workers(), *silent, *blind, *_of_the_scheduler(), *_of_the_disk()]


def is_silent(drone: Drone) -> bool:
    """A landed drone is silent as a matter of course."""
    allowed = timedelta(seconds=drone.silence_s)
    return drone.state == State.FLYING and drone.heard_at is not None and timezone.now() - drone.heard_at > allowed


def _of_analysis(queue: QueueState) -> Iterator[Fault]:
    if not queue.workers:
        yield Fault(
            key="worker", text="No worker is running. Pictures are being kept, but not analysed.", notifies=True
        )
    elif queue.failing:
        text = "The latest pictures all failed, so nobody has looked at that ground."
        yield Fault(key="failing", text=text, notifies=True)
    elif queue.oldest_at and timezone.now() - queue.oldest_at > BACKLOG:
        yield Fault(key="backlog", text=f"Analysis is over {BACKLOG.seconds} s behind, so alerts may be late.")


def _of_the_workers() -> Iterator[Fault]:
    reports = promoted.reports()
    if any(each.storage_error for each in reports):
        text = "The server's storage cannot be used. Pictures may be refused or kept waiting, and alerts with them."
        yield Fault(key="storage", text=text, notifies=True)
    if any(each.error for each in reports):
        text = "A worker cannot load the promoted models, and is analysing with others. The lab says why."
        yield Fault(key="models", text=text, notifies=True)


def _of_the_scheduler() -> Iterator[Fault]:
    if not health.scheduler_is_alive():
        text = "The scheduler is not running. Nobody outside is being notified, and claims and mutes do not run out."
        yield Fault(key="scheduler", text=text)
    elif undelivered():
        yield Fault(key="undelivered", text="Notifications are not getting through. They are being retried.")


def _of_the_disk() -> Iterator[Fault]:
    if text := disk_warning():
        yield Fault(key="disk", text=text, notifies=True)


def _silence(drone: Drone) -> Fault:
    text = f"{drone.name} has gone silent in flight, so nothing that it flies over is being seen."
    return Fault(key=f"silent:{drone.id}", text=text, notifies=not drone.is_exercise, drone_id=drone.id)


def _is_blind(stream: Stream) -> bool:
    if stream.state == StreamState.FROZEN:
        return stream.drone.state != State.LANDED
    return stream.state != StreamState.LIVE and stream.drone.state == State.FLYING


def _blindness(stream: Stream) -> Fault:
    condition = "not connected" if stream.state == StreamState.CONNECTING else stream.state
    text = f"The stream from {stream.drone} is {condition}, so nothing that it flies over is being seen."
    in_flight = stream.drone.state == State.FLYING
    return Fault(key=f"stream:{stream.drone_id}", text=text, notifies=in_flight, drone_id=stream.drone_id)
