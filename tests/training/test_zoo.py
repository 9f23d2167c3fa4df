import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from django.core.management import CommandError, call_command
from safetensors.torch import save_file
from ultralytics.nn.tasks import DetectionModel

from inference.datasets import read_dataset
from inference.evaluation.runtimes import RUNTIMES
from inference.options import PipelineOptions
from inference.serving.package import Package
from inference.training.batches import as_tensor
from inference.training.catalogue import recipe_for, recipes_by_architecture
from inference.training.export import export
from inference.training.fit import fit, frozen_modules
from inference.training.recipe import RecipeError
from inference.training.run import Run
from inference.zoo.weights import WeightsUnavailableError

ENSEMBLES = ["dc-fire", "ct-fire"]
BASELINES = ["lenet5", "xception", "mobilenet-v2", "resnet18", "resnext50", "swin-v2"]
COUNTED = {  # in all, and trainable. Keras also counts ResNet's running statistics, so its total is not the paper's.
    "vgg7": (10_090_865, 10_090_865),
    "vgg10": (6_650_993, 6_650_993),
    "cnn-svm": (2_409_569, 2_409_569),
    "vgg16": (14_977_857, 263_169),
    "vgg19": (20_287_553, 263_169),
    "resnet101": (43_549_761, 1_049_601),
}
YOLOS = ["yolov5n", "yolov8n", "yolo11n"]
OTHER_FAMILIES = ["yolov6n", "yolov9t", "yolov10n", "yolo12n", "yolo26n"]


def toy_run(architecture, folder, weights=None, **changes):
    small = {"datasets": ("toy",), "picture_wh": (96, 96), "serve_side": 96, "epochs": 1, "patience": None, "mix": {}}
    return Run(recipe_for(architecture).model_copy(update=small | {"start_from": ""} | changes), folder, weights)


def test_the_zoo_lists_the_papers_models_with_their_parameter_counts(capfd):
    assert {*ENSEMBLES, *BASELINES, *COUNTED, *YOLOS} <= recipes_by_architecture().keys()

    call_command("zoo", *COUNTED, "yolov5n", "--json")
    *classifiers, yolo = map(json.loads, capfd.readouterr().out.splitlines())
    assert {each["name"]: (each["parameters"], each["trainable"]) for each in classifiers} == COUNTED
    assert "not the paper's" in yolo["note"]

    with pytest.raises(CommandError, match="Unknown architecture vgg8"):
        call_command("zoo", "vgg8")


@pytest.mark.heavy
@pytest.mark.parametrize("architecture", [*recipes_by_architecture(), *OTHER_FAMILIES])
def test_each_architecture_learns_exports_and_serves_the_same_output(architecture, data, tmp_path):
    side = 98 if architecture == "heat-dino-v2" else 96
    rates = {"learning_rate": 1e-4, "backbone_learning_rate": 1e-4, "schedule": "constant"}
    run = toy_run(architecture, tmp_path, pretrained=False, batch=10, picture_wh=(side, side), serve_side=side, **rates)
    torch.manual_seed(run.recipe.seed)
    before = dict(run.initial_network().named_parameters())
    fit(run, data, lambda progress: None)
    network = run.trained_network()
    moved = {name.split(".")[0] for name, now in network.named_parameters() if not torch.equal(now, before[name])}
    assert moved == {"backbone", "model" if run.architecture.detects else "head"}

    # After two steps a deep network's running statistics still flatten every picture to the same output.
    pictures = [
        np.pad(each.pixels(), ((0, side - 96), (0, side - 96), (0, 0))) for each in read_dataset(data / "toy", "val")
    ]
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.train().momentum = 1
    with torch.no_grad():
        network(as_tensor(pictures))
        outputs = network.eval()(as_tensor(pictures[:4]))
    run.save_checkpoint(average=network.state_dict())
    trained = (outputs if run.architecture.detects else outputs[0].view(-1, 1, 1)).numpy()

    package = Package.open(tmp_path / export(run, data, tmp_path, "float32").name)
    for runtime in RUNTIMES.values():
        session = runtime(package, PipelineOptions())
        served = np.array([session.run(picture)[0][0] for picture in pictures[:4]])
        errors = np.abs(served.reshape(trained.shape) - trained).max(axis=(0, 2))
        assert (errors < 0.02 * np.ptp(trained, axis=0).max(axis=1)).all()  # of what tells the pictures apart
    shutil.rmtree(tmp_path)  # gigabytes, for the ensembles


@pytest.mark.parametrize("architecture", ["mobilenet-v2", "yolov8n"])
def test_weights_that_are_missing_or_damaged_stop_the_run(architecture, tmp_path):
    run = toy_run(architecture, tmp_path, weights=tmp_path)
    with pytest.raises(WeightsUnavailableError, match="name that with --weights") as missing:
        run.initial_network()

    (tmp_path / missing.value.args[0]).write_bytes(b"not weights")
    with pytest.raises(WeightsUnavailableError):
        run.initial_network()


def test_a_frozen_backbone_is_never_left_random(tmp_path):
    with pytest.raises(RecipeError, match="random weights"):
        toy_run("vgg16", tmp_path, pretrained=False).initial_network()


def test_imagenet_weights_come_from_a_named_folder(tmp_path):
    published = timm.create_model("mobilenetv2_100").state_dict()
    save_file(published, tmp_path / "mobilenetv2_100.ra_in1k.safetensors")
    trunk = toy_run("mobilenet-v2", tmp_path, weights=tmp_path).initial_network().backbone[0].network
    assert torch.equal(trunk.conv_head.weight, published["conv_head.weight"])


def test_coco_weights_come_from_a_named_folder_and_must_be_of_that_model(tmp_path):
    published = DetectionModel("yolo11n.yaml", verbose=False)
    for name in ("yolo11n", "yolov8n"):
        torch.save({"model": published}, tmp_path / f"{name}.pt")
    network = toy_run("yolo11n", tmp_path, weights=tmp_path).initial_network()
    assert torch.equal(network.backbone[3].conv.weight, published.model[3].conv.weight)

    with pytest.raises(WeightsUnavailableError, match="is not a yolov8n"):
        toy_run("yolov8n", tmp_path, weights=tmp_path).initial_network()


def test_a_later_stage_starts_from_the_earlier_and_leaves_its_frozen_layers_alone(data, tmp_path):
    (first := tmp_path / "first.toml").write_text(
        'extends = "yolov5n"\nname = "first"\npretrained = false\ndatasets = ["toy"]\npicture_wh = [64, 64]\nepochs = 1'
    )
    run = toy_run("yolov5n", tmp_path / "second", start_from=str(first), freeze=5, picture_wh=(64, 64))
    fit(run, data, lambda progress: None)

    earlier, later = run.earlier_stages[0].trained_network(), run.trained_network()
    same = [
        all(map(torch.allclose, a.state_dict().values(), b.state_dict().values()))
        for a, b in zip(earlier.backbone, later.backbone, strict=True)
    ]
    assert same == [True] * 5 + [False] * 5

    blended = replace(run, recipe=run.recipe.model_copy(update={"start_share": 0.25})).trained_network()
    start, end, between = (each.backbone[7].conv.weight for each in (earlier, later, blended))
    assert torch.allclose(between, 0.25 * start + 0.75 * end, atol=1e-7)

    for changes, reason in (({"freeze": 11}, "has 10"), ({"frozen_layers": ("stem*",)}, "backbone lacks")):
        with pytest.raises(RecipeError, match=reason):
            frozen_modules(later, run.recipe.model_copy(update=changes))
