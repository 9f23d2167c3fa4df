import io
import json
from collections import defaultdict

import pytest
from PIL import Image

from inference.datasets import read_dataset
from inference.lab.archive import unpack
from inference.lab.errors import LabError, UnknownClassesError
from inference.lab.importing import import_archive
from inference.lab.layout import write_yolo_archive
from inference.lab.orders import Import, silently
from inference.media.frame import Modality
from tests.lab.files import picture, toy_dataset, zipped


@pytest.fixture
def imported(tmp_path):
    def imported(files, **meanings):
        (archive := tmp_path / "upload").write_bytes(zipped(files) if isinstance(files, dict) else files)
        return import_archive(Import(archive, Modality.RGB, meanings, tmp_path / "kept"), silently)

    return imported


def labels_of(result):
    return {
        each.name: [(kind, *(round(edge, 3) for edge in edges)) for kind, *edges in each.labels] or each.has_fire
        for each in result.examples
    }


def test_a_roboflow_export_has_its_classes_mapped_by_name_and_its_faults_reported(imported, tmp_path):
    result = imported(
        {
            "data.yaml": f"names: [Smoke, flames]\ndownload: touch {tmp_path}/ran",
            "README.roboflow.txt": "Exported",
            "train/images/a.jpg": picture(1),
            "train/labels/a.txt": "0 0.5 0.5 0.2 0.4\r\n1 0.1 0.1 0.3 0.1 0.2 0.5\r\n",
            "valid/images/b.JPG": picture(2),
            "valid/labels/b.txt": "",
            "test/images/c.jpg": picture(3),
            "test/labels/c.txt": "1 0.5 0.5 1.02 1",
            "train/images/pixels.jpg": picture(4),
            "train/labels/pixels.txt": "1 40 30 10 10",
            "train/images/broken.jpg": b"not a picture",
            "train/labels/broken.txt": "",
            "train/labels/orphan.txt": "",
            "__MACOSX/train/images/._a.jpg": b"",
        }
    )
    assert labels_of(result) == {
        "train/images/a.jpg": [("smoke", 0.4, 0.3, 0.6, 0.7), ("fire", 0.1, 0.1, 0.3, 0.5)],
        "valid/images/b.JPG": False,
        "test/images/c.jpg": [("fire", 0, 0, 1, 1)],
    }
    assert {each.name[:5]: each.split for each in result.examples} == {
        "train": "train",
        "valid": "val",
        "test/": "test",
    }
    assert {problem: files[0].split(":")[0] for problem, files in result.problems.items()} == {
        "A label file has no picture": "train/labels/orphan.txt",
        "Left out: its label is wrong": "train/labels/pixels.txt",
        "Left out: cannot be read": "train/images/broken.jpg",
    }
    assert not (tmp_path / "ran").exists()


def test_coco_boxes_are_in_pixels_and_a_picture_with_a_wrong_one_is_left_out(imported):
    names = ["a.jpg", "b.jpg", "wrong.jpg", "missing.jpg"]
    listing = {
        "images": [{"id": index, "file_name": name, "width": 96, "height": 72} for index, name in enumerate(names)],
        "categories": [{"id": 0, "name": "objects"}, {"id": 1, "name": "smoke\0"}],
        "annotations": [
            {"image_id": 0, "category_id": 1, "bbox": [24, 18, 48, 18]},
            {"image_id": 2, "category_id": 9, "bbox": [0, 0, 9, 9]},
        ],
    }
    files = {f"train/{name}": picture(seed) for seed, name in enumerate([*names[:3], "unlisted.jpg"])}
    result = imported(files | {"train/_annotations.coco.json": json.dumps(listing)})
    assert labels_of(result) == {"train/a.jpg": [("smoke", 0.25, 0.25, 0.75, 0.5)], "train/b.jpg": False}
    assert (result.format, len(result.problems)) == ("COCO", 3)


def test_a_picture_that_may_own_a_stray_coco_annotation_is_not_taken_as_clear(imported):
    listing = {
        "images": [{"id": n, "file_name": f"{n}.jpg", "width": 96, "height": 72} for n in (1, 2)],
        "categories": [{"id": 1, "name": "fire"}],
        "annotations": [{"image_id": owner, "category_id": 1, "bbox": [24, 18, 48, 18]} for owner in ("1", "2.jpg")],
    }
    result = imported({"1.jpg": picture(1), "2.jpg": picture(2), "coco.json": json.dumps(listing)})
    assert labels_of(result) == {"1.jpg": [("fire", 0.25, 0.25, 0.75, 0.5)]}
    assert result.problems == {
        "Annotations name pictures that are not listed": ["coco.json: 2.jpg"],
        "Left out: it has no annotation, and a stray one may be its own": ["2.jpg"],
    }


def test_a_class_that_is_not_known_is_asked_about_and_never_guessed(imported):
    folders = ["fire_images", "non_fire_images", "start", "sunset"]
    files = {f"fire_dataset/{folder}/a.png": picture(seed) for seed, folder in enumerate(folders)}
    with pytest.raises(UnknownClassesError) as question:
        imported(files)
    assert question.value.meanings == {"fire_images": "fire", "non_fire_images": "harmless", "start": "", "sunset": ""}
    result = imported(files, start="smoke", sunset="leave out")
    assert list(labels_of(result).values()) == [True, False, True]


def test_a_folder_inside_a_class_does_not_hide_that_class(imported):
    folders = ["fire/night", "no_fire/night", "fire/normal", "fire/0", "fire/flames", "no_fire"]
    files = {f"wildfire/{folder}/a.jpg": picture(seed) for seed, folder in enumerate(folders)}
    with pytest.raises(UnknownClassesError) as question:
        imported(files)
    assert question.value.meanings == dict.fromkeys(folders[:4], "") | {"flames": "fire", "no_fire": "harmless"}


def test_a_picture_with_no_label_file_is_not_taken_as_clear(imported):
    with pytest.raises(UnknownClassesError, match="Pictures with no label file"):
        imported(toy_dataset(2) | {"images/bare.jpg": picture(9)})


def test_of_two_copies_the_one_that_says_fire_is_believed(imported):
    result = imported({"a/no_fire/a.jpg": picture(1), "b/fire/a.jpg": picture(1)})
    assert [each.has_fire for each in result.examples] == [True]
    assert list(result.problems) == ["Labelled both as fire and as none, kept as fire"]


def test_a_scene_that_is_in_two_splits_is_not_tested_on(imported):
    mirror = Image.open(io.BytesIO(picture(1))).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    mirror.save(mirrored := io.BytesIO(), "JPEG")
    files = {
        "train/fire/a.jpg": picture(1),
        "test/fire/mirrored.jpg": mirrored.getvalue(),
        "train/fire/b_jpg.rf.01.jpg": picture(2),
        "test/fire/b_jpg.rf.02.jpg": picture(3),
        "test/fire/own.jpg": picture(4),
        "val/fire/own.jpg": picture(5),
    }
    assert [each.name for each in imported(files).examples if each.split == "test"] == ["test/fire/own.jpg"]


@pytest.mark.parametrize(
    ("heading", "row"),
    [("file,scene", "images/{}.jpg,{}"), ("File; Scene", "images\\{}.jpg; {}")],
    ids=["plain", "typed"],
)
def test_an_archive_without_splits_is_dealt_out_by_its_scenes(imported, heading, row):
    index = "\n".join([heading, *(row.format(index, index // 4) for index in range(24))])
    splits = defaultdict(set)
    for each in imported(toy_dataset(24) | {"index.csv": index}).examples:
        splits[each.scene].add(each.split)
    assert sorted(map(list, splits.values())) == [["test"], ["test"], ["train"], ["train"], ["train"], ["val"]]


def test_a_scene_that_is_given_for_no_picture_is_reported(imported):
    result = imported(toy_dataset(2) | {"index.csv": "file,scene\n0.jpg,ridge\nimages/1.jpg,ridge"})
    assert result.problems == {"A scene is given for a picture that is not there": ["index.csv: 0.jpg"]}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"inner.zip": b""}, "holds other archives"),
        ({"a.jpg": picture(1), "a.xml": "<annotation/>"}, "Export it as YOLO or COCO"),
        ({"fire/a.jpg": picture(1), "fire/_annotations.createml.json": "[]"}, "Export it as YOLO or COCO"),
        ({"a.jpg": picture(1), "a.json": "{"}, "a.json is not valid JSON"),
        ({"fire/a.jpg": b"text"}, "No picture in the archive can be used"),
    ],
)
def test_an_archive_that_gives_nothing_is_refused_with_the_reason(imported, files, reason):
    with pytest.raises(LabError, match=reason):
        imported(files)


def test_an_export_reads_back_the_same_and_gives_no_fire_an_empty_label(imported, tmp_path):
    first = imported(toy_dataset(12) | {"train/fire/unboxed.jpg": picture(99)})
    write_yolo_archive(first.examples, exported := io.BytesIO())

    def facts(result):
        return {each.path.stem: (each.split, labels_of(result)[each.name]) for each in result.examples}

    assert facts(imported(exported.getvalue())) == facts(first)
    (folder := tmp_path / "yolo").mkdir()
    unpack(tmp_path / "upload", folder)
    assert sorted(each.has_fire for each in read_dataset(folder)) == [False] * 6 + [True] * 6
