"""Recipes and datasets that would make a model which finds nothing, or the wrong thing."""

import shutil

import pytest
from PIL import ExifTags, Image

from inference.datasets import DatasetError
from inference.training.fit import fit
from inference.training.recipe import RecipeError, load_recipe
from inference.training.run import Run
from inference.training.samples import Samples

SMALL = {"datasets": ("toy",), "picture_wh": (32, 32), "serve_side": 32, "epochs": 2, "patience": None}


def small(name, **changes):
    return load_recipe(name).model_copy(update=SMALL | changes)


@pytest.fixture
def sorted_into(data, tmp_path):
    def sorted_into(*folders):
        for folder in folders:
            shutil.copytree(data / "toy/images/train", tmp_path / "toy/train" / folder)
        return tmp_path

    return sorted_into


@pytest.mark.parametrize(("name", "folder"), [("lenet5", "smoke"), ("yolov8n", "fire")])
def test_a_dataset_with_no_fire_that_the_model_can_learn_from_is_refused(sorted_into, name, folder):
    with pytest.raises(DatasetError, match="no picture of fire"):
        Samples(small(name), sorted_into(folder, "no_fire"))


def test_a_detector_is_not_shown_a_fire_without_boxes(sorted_into):
    samples = Samples(small("yolov8n", mix={"unboxed": 1}), sorted_into("fire"))
    with pytest.raises(RecipeError, match="fires without boxes"):
        samples.make(samples.slots[0])


@pytest.mark.parametrize("classes", [("fire",), ("smoke", "fire")])
def test_a_detectors_classes_must_be_those_of_its_labels(data, tmp_path, classes):
    shutil.copytree(data / "toy", tmp_path / "toy")
    (tmp_path / "toy/labels/train/toy_0.txt").write_text("1 0.5 0.5 0.2 0.2")
    with pytest.raises(RecipeError, match=r'set classes = \["fire", "smoke"\]'):
        Samples(small("yolov8n", classes=classes), tmp_path)


def test_a_run_stops_when_its_loss_is_no_longer_a_number(data, tmp_path):
    run = Run(small("lenet5", batch=4, learning_rate=1e30, backbone_learning_rate=1e30), tmp_path)
    with pytest.raises(RecipeError, match="no longer a number"):
        fit(run, data, lambda progress: None)
    assert run.load_checkpoint() is None


def test_a_picture_is_learnt_upright_as_it_is_labelled_and_a_damaged_one_is_named(tmp_path):
    (folder := tmp_path / "toy/train/fire").mkdir(parents=True)
    stored, exif = Image.new("RGB", (64, 32)), Image.Exif()
    stored.paste("white", (0, 0, 32, 32))
    exif[ExifTags.Base.Orientation] = 6  # its left is the top
    stored.save(folder / "a.jpg", exif=exif)
    (folder / "cut.jpg").write_bytes((folder / "a.jpg").read_bytes()[:-20])
    samples = Samples(small("lenet5", augment=()), tmp_path)
    pixels = samples.make(samples.slots[0]).pixels
    assert pixels[:12].min() > 200 > pixels[20:].max()
    with pytest.raises(DatasetError, match=r"cut\.jpg"):
        samples.make(samples.slots[1])
