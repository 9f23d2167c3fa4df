import json
import shutil

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from tests.shared import sample


@pytest.fixture
def card(tmp_path):
    """A folder as a camera and a laptop leave it."""
    (folder := tmp_path / "card" / "DCIM").mkdir(parents=True)
    shutil.copyfile(sample("field/fire/aerial-fire_018.jpg"), folder / "[red]fire.JPG")
    shutil.copyfile(sample("field/no_fire/aerial-clear_021.jpg"), folder / "no extension")
    for junk in ("._fire.JPG", "notes.txt"):
        (folder / junk).write_text("junk")
    return folder.parent


def test_json_gives_a_line_for_each_picture_and_an_error_for_each_unreadable_one(card, capsys):
    (card / "empty.jpg").touch()
    with pytest.raises(SystemExit, match="1"):
        call_command("detect", card, card / "absent.jpg", "--json")

    empty, fire, clear, absent = map(json.loads, capsys.readouterr().out.splitlines())
    assert empty == {"file": str(card / "empty.jpg"), "error": "The file is empty."}
    assert "No such file" in absent["error"]
    assert (clear["verdict"], clear["alert"], clear["detections"]) == ("clear", False, [])
    assert (fire["modality"], fire["verdict"], fire["alert"]) == ("rgb", "alert", True)
    assert {"label", "score", "box", "peak_c", "location"} <= fire["detections"][0].keys()


def test_the_table_keeps_file_names_as_text_and_sums_up(card, capsys):
    call_command("detect", card)
    printed = capsys.readouterr().out
    assert "[red]fire.JPG" in printed
    assert "1 alert, 1 clear" in printed


def test_annotated_copies_never_replace_an_original(card):
    original = (card / "DCIM/[red]fire.JPG").rename(card / "DCIM/fire.jpg")
    before = original.read_bytes()
    call_command("detect", original, "--save", original.parent)

    assert original.read_bytes() == before
    drawn, plain = (np.asarray(Image.open(path), int) for path in (card / "DCIM/fire.annotated.jpg", original))
    assert np.abs(drawn - plain).max() > 100


def test_an_empty_folder_is_not_an_all_clear(tmp_path):
    with pytest.raises(CommandError, match="no pictures"):
        call_command("detect", tmp_path)


def test_evaluate_reports_rates_and_shows_what_went_wrong(tmp_path, capsys):
    for truth, name, source in (
        ("fire", "blaze_1", "fire/aerial-fire_018"),
        ("fire", "mislabelled_1", "no_fire/aerial-clear_021"),
        ("no_fire", "meadow_1", "no_fire/aerial-clear_021"),
    ):
        (tmp_path / truth).mkdir(exist_ok=True)
        shutil.copyfile(sample(f"field/{source}.jpg"), tmp_path / truth / f"{name}.jpg")
    call_command("evaluate", tmp_path, "--json", "--save", tmp_path / "report")

    report = json.loads(capsys.readouterr().out)
    shares = {row["set"]: row["alert"]["share"] for row in report["sets"]}
    assert shares == {"blaze": 1, "mislabelled": 0, "all fire": 0.5, "meadow": 0, "all no_fire": 0}
    assert report["accuracy"] == pytest.approx(2 / 3)
    assert {path.name for path in (tmp_path / "report").iterdir()} == {
        "report.json",
        "precision-recall.png",
        "misses.jpg",
    }
