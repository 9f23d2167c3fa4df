from dataclasses import replace

import pytest

from agent.files import File
from agent.parcel import Parcel, Rank
from agent.spool import Spool
from tests.agent.imagery import write


@pytest.fixture
def spool(tmp_path):
    return Spool(tmp_path / "spool.sqlite3")


def frame(at, rank=Rank.NEW, to_screen=False):
    return Parcel(f"at {at}", None, 100, rank, -at, at, to_screen=to_screen)


def fill(spool, *frames):
    for parcel in frames:
        spool.add_frame(parcel, b"x" * parcel.size)


def emptied(spool):
    times = []
    while parcel := spool.next_to_send():
        times.append(parcel.taken_at)
        spool.remove(parcel)
    return times


def test_the_most_urgent_goes_first_and_then_the_newest(spool):
    fill(spool, frame(1, Rank.ALERT), frame(2), frame(3, Rank.REVIEW), frame(4), frame(5, Rank.CLEAR))
    assert emptied(spool) == [1, 3, 4, 2, 5]


def test_a_frame_is_held_for_its_verdict(spool):
    fill(spool, frame(1, to_screen=True))
    assert spool.next_to_send() is None
    spool.screened(spool.next_to_screen(), Rank.ALERT)
    assert (spool.next_to_send().rank, spool.next_to_screen()) == (Rank.ALERT, None)


def test_a_lagging_analyser_does_not_hold_frames_for_ever(spool, monkeypatch):
    monkeypatch.setattr("agent.spool.SCREENING_HOLD_S", 0)
    fill(spool, frame(1, to_screen=True))
    assert emptied(spool) == [1]


def test_a_postponed_parcel_lets_others_by_and_is_due_again_after_a_restart(spool, tmp_path):
    fill(spool, frame(1), frame(2))
    spool.postpone(spool.next_to_send(), 1e6)
    assert emptied(spool) == [1]
    restarted = Spool(tmp_path / "spool.sqlite3")
    assert restarted.read(restarted.next_to_send()) == b"x" * 100


def test_a_full_spool_drops_the_least_urgent_and_oldest_frames(spool):
    ranks = [Rank.ALERT, Rank.REVIEW, Rank.NEW, Rank.SAMPLE, Rank.CLEAR, Rank.CLEAR, Rank.CLEAR]
    fill(spool, *(frame(at, rank) for at, rank in enumerate(ranks)))
    assert spool.trim_frames(700) == []
    assert spool.trim_frames(600) == [4]
    assert spool.trim_frames(0) == [5, 3, 2, 1]
    assert emptied(spool) == [0, 6]


def test_a_spool_full_of_alerts_still_lets_new_frames_be_judged(spool):
    fill(spool, frame(1, Rank.ALERT), frame(2, to_screen=True), frame(3, to_screen=True))
    assert spool.trim_frames(100) == []


def test_a_changed_file_replaces_its_earlier_version(spool, tmp_path):
    path = tmp_path / "a\udcff.jpg"
    spool.add([replace(frame(1), file=File.at(write(path, "old")), size=3)])
    in_progress = spool.next_to_send()
    spool.add([replace(frame(2), file=File.at(write(path, "newer")), size=5)])
    spool.remove(in_progress)
    assert spool.waiting() == (1, 5)
    assert spool.read(spool.next_to_send()) == b"newer"


@pytest.mark.parametrize(
    ("waiting", "in_progress", "interrupts"),
    [
        (Rank.ALERT, Rank.REVIEW, True),
        (Rank.ALERT, Rank.ALERT, False),
        (Rank.REVIEW, Rank.SAMPLE, False),
        (Rank.NEW, Rank.NEW, False),
        (Rank.NEW, Rank.BACKLOG, True),
        (Rank.BACKLOG, Rank.CLEAR, False),
    ],
)
def test_what_interrupts_a_transfer(waiting, in_progress, interrupts):
    assert waiting.interrupts(in_progress) == interrupts
