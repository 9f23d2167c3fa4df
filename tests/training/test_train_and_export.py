"""Whole runs on the toy problem."""

from pathlib import Path

import numpy as np
import pytest
import torch
from django.core.management import CommandError, call_command
from PIL import Image
from safetensors.torch import load_file

from inference.options import PipelineOptions
from inference.serving.classifier import classify
from inference.serving.package import MODEL_FILE, SHIPPED_PACKAGES, TRAINED_FILE, Package, PackageError
from inference.serving.session import Session
from inference.training.batches import as_tensor
from inference.training.fit import fit
from inference.training.recipe import SHIPPED_RECIPES, RecipeError, load_recipe
from inference.training.run import Run
from inference.training.samples import Samples
from inference.zoo.weights import WeightsUnavailableError
from tests.shared import sample, unavailable

RECIPE = """
name = "toy"
datasets = ["toy"]
picture_wh = [96, 96]
serve_side = 96
batch = 8
"""
DETECTOR = 'task = "detect"\narchitecture = "yolo-mobilenet-v4"\nepochs = 25\nlearning_rate = 0.005\n'
CLASSIFIER = 'task = "classify"\narchitecture = "heat-mobilenet-v4"\nepochs = 3\n'
MIX = "[mix]\nboxed = 24\nclear = 8\n"


@pytest.fixture(scope="module")
def _backbone():
    try:
        Run(load_recipe("rgb-classifier"), Path()).new_network(pretrained=True)
    except WeightsUnavailableError:
        unavailable("the pretrained backbone")


def written(tmp_path, text):
    (path := tmp_path / "toy.toml").write_text(text)
    return path


def train_and_export(tmp_path, data, text, precision="int8"):
    arguments = [written(tmp_path, text), "--data", data, "--runs", tmp_path / "runs"]
    call_command("train", *arguments, "--threads", "1")
    call_command("export", *arguments, "--to", tmp_path / "packages", "--precision", precision)
    return Package.open(tmp_path / "packages" / "toy")


@pytest.mark.heavy
@pytest.mark.usefixtures("_backbone")
def test_a_detector_learns_and_still_finds_its_boxes_in_int8(tmp_path, data):
    package = train_and_export(tmp_path, data, RECIPE + DETECTOR + MIX)
    assert package.card.metrics["val_map50_int8"] > 60

    (package.model_path.parent / MODEL_FILE).write_bytes(b"damaged")
    with pytest.raises(PackageError, match="does not match the hash"):
        Package.open(package.model_path.parent)


@pytest.mark.usefixtures("_backbone")
@pytest.mark.parametrize("precision", ["float32", pytest.param("int8", marks=pytest.mark.heavy)])
def test_a_served_classifier_agrees_with_the_trained_one(tmp_path, data, precision):
    session = Session(train_and_export(tmp_path, data, RECIPE + CLASSIFIER + MIX, precision), PipelineOptions())
    network = Run(load_recipe(tmp_path / "toy.toml"), tmp_path / "runs/toy").trained_network()
    pictures = [np.asarray(Image.open(path)) for path in sorted(data.glob("toy/images/val/*"))]
    with torch.no_grad():
        trained = network(as_tensor(pictures))[0].numpy()

    assert np.corrcoef(trained, [classify(session, picture).logit for picture in pictures])[0, 1] > 0.9


@pytest.mark.usefixtures("_backbone")
def test_an_interrupted_run_goes_on_from_its_last_epoch_but_not_with_another_recipe(tmp_path, data):
    path = written(tmp_path, RECIPE + CLASSIFIER + MIX)
    run, stages = Run(load_recipe(path), tmp_path / "runs/toy"), []

    def interrupt(progress):
        if progress.stage == "Epoch 2 of 3":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(run, data, interrupt)
    fit(run, data, lambda progress: stages.append(progress.stage))
    assert list(dict.fromkeys(stages)) == ["Features", "Epoch 2 of 3", "Epoch 3 of 3"]

    written(tmp_path, RECIPE + CLASSIFIER + "seed = 1\n" + MIX)
    with pytest.raises(CommandError, match="different recipe"):
        call_command("train", path, "--data", data, "--runs", tmp_path / "runs")


@pytest.mark.parametrize("name", sorted(path.stem for path in SHIPPED_RECIPES.glob("*.toml")))
def test_each_shipped_package_is_what_its_recipe_says_and_the_recipe_can_be_drawn(name):
    recipe, card = load_recipe(name), Package.open(SHIPPED_PACKAGES / name).card
    assert (card.thresholds, card.preprocessing.side, card.data) == (
        recipe.thresholds,
        recipe.serve_side,
        recipe.credit,
    )

    samples = Samples(recipe, sample(""))
    for kind in recipe.mix:
        first, again = (samples.make((kind, 3)) for _ in range(2))
        assert np.array_equal(first.pixels, again.pixels)
        assert (first.boxes.xyxy[:, 2:] > first.boxes.xyxy[:, :2]).all()


def test_a_run_starts_from_a_shipped_package_but_not_from_one_of_another_shape(tmp_path):
    recipe = load_recipe("rgb-classifier").model_copy(update={"start_from": "rgb-classifier"})
    network = Run(recipe, tmp_path).initial_network()
    shipped = load_file(SHIPPED_PACKAGES / "rgb-classifier" / TRAINED_FILE)
    assert all(torch.equal(network.state_dict()[name], tensor.float()) for name, tensor in shipped.items())

    for source, reason in (("rgb-detector", "is not a heat-mobilenet-v4"), (str(tmp_path), "is not a package")):
        with pytest.raises(RecipeError, match=reason):
            Run(recipe.model_copy(update={"start_from": source}), tmp_path).initial_network()
