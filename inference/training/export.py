"""From a run's checkpoint to a package, with what quantisation cost written on its card."""

import logging
import shutil
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import nncf
import numpy as np
import onnx
import torch
from nncf.quantization.range_estimator import RangeEstimatorParametersSet
from safetensors.torch import save

from inference.evaluation.single_model import measure
from inference.options import PipelineOptions
from inference.serving.package import (
    CARD_FILE,
    MODEL_FILE,
    TRAINED_FILE,
    Card,
    Package,
    Precision,
    Preprocessing,
    installed_packages,
    sha256_of,
)
from inference.serving.session import Session, fitted
from inference.training.batches import as_tensor
from inference.training.pointwise import linear_to_pointwise
from inference.training.recipe import Recipe
from inference.training.run import Run
from inference.training.samples import Samples
from inference.training.selection import pictures_of
from inference.zoo import Network

CALIBRATION_PICTURES = 96
MOST_VALIDATION_PICTURES = 320
INPUT = "pictures"
CARD_FIELDS = {"name", "task", "modality", "architecture", "classes"}


def export(run: Run, data_root: Path, packages: Path, precision: Precision = "int8") -> Card:
    recipe, network = run.recipe, run.trained_network()
    validation = pictures_of(recipe, data_root, "val")
    validation = validation[:: len(validation) // MOST_VALIDATION_PICTURES + 1]
    with TemporaryDirectory() as scratch:
        paths = {each: Path(scratch, f"{each}.onnx") for each in ("float32", precision)}
        _write_onnx(network, run.preprocessing, paths["float32"])
        if precision == "int8":
            onnx.save(_quantise(onnx.load(paths["float32"]), run, data_root), paths["int8"])

        metrics: dict[str, float] = {}
        for each, path in paths.items():
            figures = measure(Session(Package(_card(run, path, precision, {}), path), PipelineOptions()), validation)
            metrics |= {f"val_{name}_{each}": value for name, value in figures.items()}
        card = _card(run, paths[precision], precision, metrics)

        folder = packages / recipe.name
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths[precision], folder / MODEL_FILE)
    _write_trained_parts(network, run, folder / TRAINED_FILE)
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=2, exclude_none=True) + "\n", "utf-8")
    return card


def unquantised(package: Package, path: Path) -> Package:
    """A package's network in float32, written to `path` from its trained weights."""
    card = package.card
    recipe = Recipe(
        **card.model_dump(include=CARD_FIELDS),
        start_from=str(package.model_path.parent),
        datasets=(),
        picture_wh=card.preprocessing.size_wh,
        serve_side=max(card.preprocessing.size_wh),
        epochs=1,
    )
    run = Run(recipe, path.parent)
    _write_onnx(run.initial_network().eval(), card.preprocessing, path)
    return Package(_card(run, path, "float32", {}), path)


def _card(run: Run, model_path: Path, precision: Precision, metrics: dict[str, float]) -> Card:
    """A threshold that the recipe leaves out is that of the shipped package whose place it would take."""
    recipe = run.recipe
    shipped = installed_packages(None).get((recipe.modality, recipe.task))
    return Card(
        **recipe.model_dump(include=CARD_FIELDS),
        thresholds=(shipped.card.thresholds if shipped else {}) | recipe.thresholds,
        preprocessing=run.preprocessing,
        precision=precision,
        data=recipe.credit,
        metrics=metrics,
        sha256=sha256_of(model_path),
    )


def _write_onnx(network: Network, preprocessing: Preprocessing, path: Path) -> None:
    example = torch.zeros(1, 3, *preprocessing.size_wh[::-1])
    free_axes = {INPUT: {2: "height", 3: "width"}} if preprocessing.fit == "shrink" else None
    # Tracing, because torch.export writes the exporting machine's file paths into every node.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network, (example,), path, input_names=[INPUT], dynamic_axes=free_axes, opset_version=17, dynamo=False
        )


def _quantise(model: onnx.ModelProto, run: Run, data_root: Path) -> onnx.ModelProto:
    samples = Samples(recipe := run.recipe, data_root)
    chosen = np.random.default_rng(recipe.seed).permutation(len(samples.slots))[:CALIBRATION_PICTURES]
    pictures = [fitted(samples.make(samples.slots[index]).pixels, run.preprocessing) for index in chosen]
    is_transformer = any(node.op_type == "LayerNormalization" for node in model.graph.node)
    # Seven-bit weights: without VNNI, the sum of two eight-bit products saturates.
    advanced = nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE)
    if not is_transformer:  # flame is the outlier that a clipped range would cut off
        advanced.activations_range_estimator_params = RangeEstimatorParametersSet.MINMAX
    nncf.set_log_level(logging.ERROR)
    quantised = nncf.quantize(
        model,
        nncf.Dataset(pictures, lambda picture: {INPUT: as_tensor([picture]).contiguous().numpy()}),
        subset_size=len(pictures),
        preset=nncf.QuantizationPreset.MIXED,
        fast_bias_correction=is_transformer,
        model_type=nncf.ModelType.TRANSFORMER if is_transformer else None,
        ignored_scope=nncf.IgnoredScope(names=_decoding_nodes(model) + _stem_nodes(model), validate=False),
        advanced_parameters=advanced,
    )
    if run.recipe.architecture == "heat-dino-v2":  # its tokens are one row, as the rewrite needs
        linear_to_pointwise(quantised)
    return quantised


def _decoding_nodes(model: onnx.ModelProto) -> list[str]:
    """What turns features into pixels and scores: cheap, and on scales that eight bits cannot share."""
    boxes = {node.name.partition("/cv2.0/")[0] + "/" for node in model.graph.node if "/cv2.0/cv2.0.2/" in node.name}
    is_head = ("/head", *boxes)
    return [n.name for n in model.graph.node if n.name.startswith(is_head) and "/cv" not in n.name]


def _stem_nodes(model: onnx.ModelProto) -> list[str]:
    """A convolutional network's first layer: quantising it alone doubles the error of all the rest."""
    stem = [node.name for node in model.graph.node if "/conv_stem" in node.name]
    return stem and stem + [node.name for node in model.graph.node if node.name.startswith("/standardise")]


def _write_trained_parts(network: Network, run: Run, path: Path) -> None:
    """A frozen backbone is left out: it is the public one."""
    state, is_public = network.state_dict(), run.has_public_backbone
    names = [name for name in state if not (is_public and name.startswith("backbone."))]
    halved = {name: state[name].half() if state[name].is_floating_point() else state[name] for name in names}
    path.write_bytes(save({name: tensor.contiguous() for name, tensor in halved.items()}))
