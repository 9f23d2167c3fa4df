import os
from datetime import datetime

import pytest

from agent.card import Labels, Manifest
from agent.kinds import looks_complete
from agent.parcel import Rank
from agent.spool import Spool
from agent.terminal import plain
from agent.watch import ABANDONED_S, LONE_VIDEO_QUIET_S, VIDEO_QUIET_S, Watcher
from tests.agent.imagery import SUBTITLES, meadow, write


class Watched:
    def __init__(self, tmp_path, has_telemetry=False):
        self.folder, self.spool, self.now = tmp_path / "card", Spool(tmp_path / "spool.sqlite3"), 0
        self.folder.mkdir(exist_ok=True)
        self.watcher = Watcher(self.folder, self.spool, Labels(), False, has_telemetry)
        self.watcher.scan(self.now)

    def parcels_after(self, seconds):
        self.watcher.scan(self.now)
        self.now += seconds
        self.watcher.scan(self.now)
        parcels = []
        while parcel := self.spool.next_to_send():
            parcels.append(parcel)
            self.spool.remove(parcel)
        return parcels

    def names_after(self, seconds):
        return [parcel.name for parcel in self.parcels_after(seconds)]


@pytest.fixture
def watched(tmp_path):
    return Watched(tmp_path)


def test_a_thumbnails_end_marker_does_not_complete_a_picture():
    picture = meadow(exif=b"Exif\0\0" + meadow())
    assert looks_complete(picture)
    assert looks_complete(picture + b"a maker's trailer")
    assert not any(looks_complete(picture[:length]) for length in range(0, len(picture), 7))


def test_a_picture_waits_for_a_writer_that_pauses(watched):
    picture = meadow()
    write(watched.folder / "a.jpg", picture[:-100])
    assert watched.names_after(60) == []
    write(watched.folder / "a.jpg", picture)
    assert watched.names_after(0) == []
    assert watched.names_after(1) == ["a.jpg"]
    assert watched.names_after(1) == []


def test_a_picture_that_never_ends_is_sent_at_last(watched):
    write(watched.folder / "a.jpg", meadow()[:-100])
    assert watched.names_after(1) == []
    assert watched.names_after(ABANDONED_S) == ["a.jpg"]


def test_a_file_that_changes_is_sent_again_also_across_a_restart(watched, tmp_path):
    write(watched.folder / "a.jpg", meadow())
    write(watched.folder / "b.jpg", meadow())
    assert sorted(watched.names_after(1)) == ["a.jpg", "b.jpg"]
    write(watched.folder / "b.jpg", meadow(padded_to=9000))
    assert Watched(tmp_path).names_after(1) == ["b.jpg"]


def test_new_files_go_before_those_that_were_there(tmp_path):
    write(tmp_path / "card" / "old.jpg", meadow())
    watched = Watched(tmp_path)
    os.utime(write(watched.folder / "new.jpg", meadow()), (0, 0))
    sent = [(parcel.name, parcel.rank) for parcel in watched.parcels_after(1)]
    assert sent == [("new.jpg", Rank.NEW), ("old.jpg", Rank.BACKLOG)]


def test_a_video_waits_briefly_for_its_subtitles_and_goes_again_if_they_are_late(watched):
    for name in ("paired.mp4", "lone.mp4"):
        write(watched.folder / name, "a clip")
    write(watched.folder / "paired.SRT", SUBTITLES)
    assert watched.names_after(VIDEO_QUIET_S) == ["paired.mp4"]
    assert watched.names_after(LONE_VIDEO_QUIET_S) == ["lone.mp4"]
    write(watched.folder / "lone.srt", SUBTITLES)
    assert watched.names_after(VIDEO_QUIET_S) == ["lone.mp4"]


def test_only_imagery_is_sent_whatever_its_name(watched, capsys):
    for name in ("no suffix", "a.THM", "b.jpg.part", "._c.jpg", ".Trashes/d.jpg"):
        write(watched.folder / name, meadow())
    write(watched.folder / "notes.txt", "windy")
    assert watched.names_after(1) == ["no suffix"]
    assert "notes.txt: Skipped" in capsys.readouterr().err


def test_with_telemetry_a_picture_with_no_position_carries_its_time(tmp_path):
    watched = Watched(tmp_path, has_telemetry=True)
    os.utime(write(watched.folder / "a.jpg", meadow()), (1.7e9, 1.7e9))
    [parcel] = watched.parcels_after(1)
    assert datetime.fromisoformat(parcel.fields["captured_at"]).timestamp() == 1.7e9


def test_a_manifest_accounts_for_odd_names_and_things_that_are_not_files(tmp_path):
    write(tmp_path / "caf\udce9.jpg", "one")
    write(tmp_path / "caf%E9.jpg", "another")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    manifest = Manifest.of([tmp_path])
    assert {name: file.size for name, file in manifest.files.items()} == {"caf%E9.jpg": 7, "%caf%E9.jpg": 3}
    assert manifest.unlisted.keys() == {"pipe", "gone.jpg"}


def test_a_folder_that_cannot_be_listed_is_accounted_for(tmp_path, monkeypatch):
    write(tmp_path / "damaged" / "a.jpg", "a")
    scandir = os.scandir

    def failing(path):
        if str(path).endswith("damaged"):
            raise OSError(5, "Input/output error", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", failing)
    assert Manifest.of([tmp_path]).unlisted == {"damaged": "The folder cannot be read: Input/output error."}


def test_a_name_cannot_drive_the_terminal():
    assert plain("[red]\x1b[2J\n\udcff é").plain == r"[red]\x1b[2J\n\udcff é"
