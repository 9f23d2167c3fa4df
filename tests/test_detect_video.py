import json

import numpy as np
import pytest
from django.core.management import call_command
from PIL import Image, ImageOps

from tests.clips import FASTSTART, cut_off, write_clip, write_srt
from tests.shared import sample


def picture(name):
    with Image.open(sample(f"field/{name}.jpg")) as image:
        return np.asarray(ImageOps.fit(image.convert("RGB"), (640, 360)))


@pytest.fixture
def card(tmp_path):
    """Two clear seconds and then two of fire, with the side files that a drone writes."""
    (folder := tmp_path / "card").mkdir()
    clear, fire = picture("no_fire/aerial-clear_021"), picture("fire/aerial-fire_018")
    video = write_clip(folder / "DJI_0001.mp4", 4, lambda at_s: fire if at_s >= 2 else clear, 2, 2, muxer=FASTSTART)
    write_srt(folder / "dji_0001.SRT")
    (folder / "DJI_0001.LRF").write_bytes(video.read_bytes())
    return folder


def test_json_gives_a_line_for_each_sample_in_order_and_finds_the_sidecar(card, capsys, settings):
    settings.ANALYSERS = 2
    Image.fromarray(picture("no_fire/aerial-clear_021")).save(card / "DJI_0002.JPG")
    call_command("detect", card, "--json")

    *frames, still = map(json.loads, capsys.readouterr().out.splitlines())
    assert [(line["time_s"], line["alert"]) for line in frames] == [(0, False), (1, False), (2, True), (3, True)]
    assert {line["file"] for line in frames} == {str(card / "DJI_0001.mp4")}
    assert frames[2]["detections"][0]["location"]["lat"] == pytest.approx(40.001, abs=0.002)
    assert "time_s" not in still


def test_the_table_has_one_row_for_a_clip_and_only_findings_are_saved(card, tmp_path, capsys):
    call_command("detect", card / "DJI_0001.mp4", card / "dji_0001.SRT", "--save", tmp_path / "saved")

    _, row, summary = capsys.readouterr().out.splitlines()
    assert "in 2 of 4 frames, from 0:02" in row
    assert summary == "1 alert"
    saved = sorted(path.name for path in (tmp_path / "saved/DJI_0001.frames").iterdir())
    assert saved == ["00002.000s.jpg", "00003.000s.jpg"]


def test_a_cut_off_clip_is_analysed_and_says_so(card, capsys):
    cut_off(card / "DJI_0001.mp4", 0.97)
    call_command("detect", card, "--json")
    lines = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert lines[2]["alert"]
    assert "cut off at 0:03" in lines[2]["warning"]

    call_command("detect", card)
    assert "cut off at 0:03" in capsys.readouterr().out


def test_a_damaged_or_unreadable_clip_is_never_clear(tmp_path, capsys):
    clear = picture("no_fire/aerial-clear_021")
    data = bytearray(write_clip(tmp_path / "holed.ts", 5, lambda _: clear, 2, 2, 0).read_bytes())
    data[len(data) // 3 : 2 * len(data) // 3] = bytes(2 * len(data) // 3 - len(data) // 3)
    (tmp_path / "holed.ts").write_bytes(data)
    (tmp_path / "junk.mov").write_text("junk")
    with pytest.raises(SystemExit, match="1"):
        call_command("detect", tmp_path)

    printed = capsys.readouterr().out
    assert "The video is damaged from" in printed
    assert "not a video" in printed
    assert printed.splitlines()[-1] == "2 not analysed"
