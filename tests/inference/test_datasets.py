import pytest
from PIL import Image

from inference.datasets import DatasetError, read_dataset


def yolo_folder(root, label):
    for kind in ("images", "labels"):
        (root / kind / "val").mkdir(parents=True)
    Image.new("RGB", (8, 8)).save(root / "images/val/site_1.JPG")
    if label is not None:
        (root / "labels/val/site_1.txt").write_bytes(label)
    return root


@pytest.mark.parametrize("label", [b"1 0.5 0.5 0.2 0.4\n", b"\xef\xbb\xbf1\t0.5 0.5 .2 4e-1\r\n\r\n"])
def test_yolo_labels_are_read_as_people_save_them(tmp_path, label):
    (picture,) = read_dataset(yolo_folder(tmp_path, label), "val")
    assert (picture.source, picture.has_fire, picture.unit_boxes.classes.tolist()) == ("site", True, [1])
    assert picture.unit_boxes.box(0) == pytest.approx((0.4, 0.3, 0.6, 0.7))


@pytest.mark.parametrize("label", [b"", None])
def test_an_empty_or_absent_label_is_a_picture_without_fire(tmp_path, label):
    assert [picture.has_fire for picture in read_dataset(yolo_folder(tmp_path, label))] == [False]


@pytest.mark.parametrize("label", [b"2 0.5 0.5 0.1 0.1", b"0 320 240 10 10", b"0 0,5 0,5 0,1 0,1", b"0 0.5 0.5"])
def test_a_bad_label_is_named(tmp_path, label):
    with pytest.raises(DatasetError, match=r"site_1\.txt: '"):
        read_dataset(yolo_folder(tmp_path, label))


def test_a_folder_of_another_layout_says_what_is_expected(tmp_path):
    with pytest.raises(DatasetError, match="fire and no_fire"):
        read_dataset(tmp_path)


def test_pictures_whose_labels_are_elsewhere_are_not_taken_for_clear(tmp_path):
    yolo_folder(tmp_path, b"0 0.5 0.5 0.2 0.4")
    (tmp_path / "labels/val").rename(tmp_path / "labels/valid")
    with pytest.raises(DatasetError, match="val is missing"):
        read_dataset(tmp_path, "val")
