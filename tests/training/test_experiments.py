import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image, ImageEnhance, ImageOps

from inference.datasets import DatasetError, read_dataset
from inference.evaluation.metrics import Confusion
from inference.training.fit import fit
from inference.training.folds import fold_of_each
from inference.training.objective import Objective
from inference.training.recipe import load_recipe
from inference.training.run import Run
from inference.training.samples import Samples
from inference.training.selection import HELD_OUT, pictures_of

RECIPE = 'extends = "lenet5"\ndatasets = ["toy"]\naugment = []\npicture_wh = [32, 32]\nserve_side = 32\n'


@pytest.fixture
def scenes(tmp_path):
    """Unrelated pictures: 10 with fire and 30 without in `train`, and half as many in `val`."""
    rng = np.random.default_rng(0)
    for folder, count in (("train/fire", 10), ("train/no_fire", 30), ("val/fire", 5), ("val/no_fire", 15)):
        (tmp_path / folder).mkdir(parents=True)
        for index in range(count):
            blobs = Image.fromarray(rng.integers(0, 256, (9, 12, 3), np.uint8))
            blobs.resize((160, 120), Image.Resampling.BICUBIC).save(tmp_path / folder / f"p_{index}.png")
    return tmp_path


def disguise(source, target):
    ImageEnhance.Brightness(ImageOps.mirror(Image.open(source))).enhance(0.7).resize((100, 75)).save(target, quality=60)


def test_the_papers_figures_follow_from_the_confusion_matrix():
    matrix = Confusion.of(said=[True] * 6 + [False] * 2 + [True] * 3 + [False] * 9, burning=[True] * 8 + [False] * 12)
    assert matrix.percentages() == {
        "accuracy": 75,
        "precision": 66.67,
        "recall": 75,
        "f1": 70.59,
        "false_positive_rate": 25,
        "false_negative_rate": 25,
    }
    assert "recall" not in Confusion.of([False], [False]).percentages()


def test_folds_are_stratified_and_keep_scenes_and_near_duplicates_together(scenes):
    pictures = read_dataset(scenes, "train")
    folds = fold_of_each(pictures, 5)
    assert (np.bincount(folds[:10])[1:] == 2).all()
    assert (np.bincount(folds[10:])[1:] == 6).all()

    for index, each in enumerate(pictures[:10]):
        disguise(each.path, each.path.with_name(f"q_{index}.jpg"))
    pictures = read_dataset(scenes, "train")
    flights = [replace(each, scene=f"flight {index // 3}") for index, each in enumerate(pictures[20:])]
    folds = fold_of_each(pictures[:20] + flights, 5)
    assert (folds[:10] == folds[10:20]).all()
    assert not np.ptp(folds[20:].reshape(-1, 3), axis=1).any()

    with pytest.raises(DatasetError, match="too few for 5 folds"):
        fold_of_each(flights[:12], 5)


def test_leaks_names_the_pictures_with_a_relative_in_another_split(scenes, capsys):
    arguments = ["leaks", scenes, "--splits", "train", "val"]
    call_command(*arguments)
    assert "None of 60" in capsys.readouterr().out

    disguise(scenes / "train/fire/p_3.png", scenes / "val/fire/copy.jpg")
    (scenes / "index.csv").write_text("File;Scene\ntrain\\no_fire\\p_1.png;ridge\nval/no_fire/p_2.png;ridge\n")
    with pytest.raises(CommandError, match="2 pictures"):
        call_command(*arguments)
    assert capsys.readouterr().out.replace(f"{scenes}/", "").splitlines() == [
        "val/fire/copy.jpg\tnearly duplicates\ttrain/fire/p_3.png",
        "val/no_fire/p_2.png\tshares a scene with\ttrain/no_fire/p_1.png",
    ]


def test_cross_validation_measures_each_fold_on_pictures_that_it_never_saw(data, tmp_path, capsys):
    (path := tmp_path / "toy.toml").write_text(RECIPE + "epochs = 12")
    call_command("crossvalidate", path, "--data", data, "--runs", tmp_path, "--threads", "1", "--folds", "3", "--json")
    report = json.loads(capsys.readouterr().out)
    accuracies = [fold["accuracy"] for fold in report["folds"]]
    assert len(accuracies) == 3
    assert report["summary"]["accuracy"] == pytest.approx(
        {"mean": np.mean(accuracies), "sd": np.std(accuracies, ddof=1)}, abs=0.01
    )
    assert np.mean(accuracies) > 75

    recipe = load_recipe(path).model_copy(update={"fold": (2, 3)})
    learnt, held_out = ({each.path for each in pictures_of(recipe, data, split)} for split in ("train", HELD_OUT))
    assert (len(learnt | held_out), learnt & held_out) == (20, set())

    package = tmp_path / "lenet5-fold-1-of-3" / "lenet5-fold-1-of-3"
    call_command("evaluate", data / "toy", "--split", "val", "--alone", package, "--json")
    alone = json.loads(capsys.readouterr().out)
    assert alone["confusion"]["true_positives"] + alone["confusion"]["false_negatives"] == 10
    assert alone["percent"]["accuracy"] > 75


def test_cross_validation_refuses_a_recipe_whose_earlier_stage_has_seen_the_folds(data, tmp_path):
    (tmp_path / "first.toml").write_text(RECIPE + 'name = "first"')
    (path := tmp_path / "toy.toml").write_text(RECIPE + 'start_from = "first.toml"')
    with pytest.raises(CommandError, match="first, learns from pictures that a fold holds out"):
        call_command("crossvalidate", path, "--data", data, "--runs", tmp_path, "--threads", "1")


def test_training_stops_when_validation_gets_no_better_and_keeps_the_best_epoch(data, tmp_path):
    shutil.copytree(data / "toy", tmp_path / "toy")
    for label in (tmp_path / "toy/labels/val").iterdir():  # so that all learning makes validation worse
        label.write_text("" if label.read_text() else "0 0.5 0.5 0.2 0.2")
    (path := tmp_path / "toy.toml").write_text(RECIPE + "patience = 3")
    run, losses = Run(load_recipe(path), tmp_path / "run"), []
    fit(run, tmp_path, lambda progress: progress.val_loss and losses.append(progress.val_loss))

    assert len(losses) == np.argmin(losses) + 1 + 3
    network = run.trained_network()
    validation = Objective(network, Samples(run.recipe, tmp_path, "val"), run, print)
    assert validation.mean_loss(network) == pytest.approx(min(losses))
