"""An ONNX model from elsewhere gets a few nodes on its end, so that it answers as our own packages do."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx.external_data_helper import uses_external_data

from inference.datasets import CLASSES
from inference.lab.classes import meanings_of, numbered, printable
from inference.lab.errors import LabError
from inference.lab.orders import Admit
from inference.lab.uploads.endings import Layout, end_as_classifier, end_as_detector
from inference.lab.uploads.trial import write_card
from inference.media.frame import Modality
from inference.serving.package import MODEL_FILE, Card, Preprocessing, Task, installed_packages, sha256_of

DEFAULT_SIDE = 640
MOST_CLASSES = 100


def package_onnx(path: Path, order: Admit) -> None:
    model = _load(path)
    notes = {note.key: note.value for note in model.metadata_props}
    if notes.get("task", "detect") not in ("detect", "classify"):
        raise LabError(f"Its task is {notes['task']}. Only detectors and classifiers can be served.")
    preprocessing = _preprocessing(model, notes)
    names = _names(notes)
    layout, count = _layout(_shape(model.graph.output[0]), len(names), notes)
    if len(names) not in (0, count):
        raise LabError(f"It names {len(names)} classes and scores {count}, so which score means fire is not known.")
    if count > MOST_CLASSES:
        raise LabError(f"It has {count} classes, so it is not a model of fire.")
    names = names or [numbered(index) for index in range(count)]
    meanings = meanings_of(names, order.meanings)

    def meaning(*kinds: str) -> list[int]:
        return [index for index, name in enumerate(names) if meanings[name] in kinds]

    if not meaning(*CLASSES):
        raise LabError("None of its classes means fire or smoke.")
    task: Task = "detect" if layout else "classify"
    has_smoke = layout and order.modality == Modality.RGB
    if layout:
        end_as_detector(model, layout, [meaning(kind) for kind in CLASSES] if has_smoke else [meaning(*CLASSES)])
    else:
        end_as_classifier(model, meaning(*CLASSES), count)
    onnx.save(model, order.folder / MODEL_FILE)
    card = Card(
        name=order.name,
        task=task,
        modality=order.modality.value,
        architecture="uploaded",
        classes=CLASSES if has_smoke else CLASSES[:1],
        preprocessing=preprocessing,
        precision="int8" if any(node.op_type == "QuantizeLinear" for node in model.graph.node) else "float32",
        thresholds=installed_packages(None)[order.modality, task].card.thresholds,
        data="Uploaded. Classes: " + ", ".join(f"{name} as {meanings[name]}" for name in names) + ".",
        licence=notes.get("license", "Not stated"),
        metrics={},
        sha256=sha256_of(order.folder / MODEL_FILE),
    )
    write_card(card, order.folder)


def _load(path: Path) -> onnx.ModelProto:
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
        if any(map(uses_external_data, model.graph.initializer)):
            raise LabError("Its weights are in other files. Export it as a single file.")
        onnx.checker.check_model(model)
    except (DecodeError, onnx.checker.ValidationError, UnicodeError) as error:
        raise LabError(f"The file is not an ONNX model, or it is damaged: {error}") from error
    if len(model.graph.output) != 1:
        raise LabError(f"It has {len(model.graph.output)} outputs, where a YOLO detector or a classifier has one.")
    return model


def _preprocessing(model: onnx.ModelProto, notes: dict[str, str]) -> Preprocessing:
    weights = {tensor.name for tensor in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in weights]
    match [(*_shape(each), each.type.tensor_type.elem_type) for each in inputs]:
        case [(1 | None, 3, int(height), int(width), onnx.TensorProto.FLOAT)]:
            return Preprocessing(side=width, height=height, fit="stretch")
        case [(1 | None, 3, None, None, onnx.TensorProto.FLOAT)]:
            return Preprocessing(side=max(_literal(notes, "imgsz") or [DEFAULT_SIDE]), fit="shrink")
    raise LabError("It must take one RGB picture in 32-bit floats, channels first: the shape (1, 3, height, width).")


def _names(notes: dict[str, str]) -> list[str]:
    """In the order of their scores, which need not be the order in which they were written."""
    names = _literal(notes, "names")
    if isinstance(names, dict):
        by_number = {str(number): name for number, name in names.items()}
        if set(by_number) != set(numbers := [str(index) for index in range(len(names))]):
            raise LabError("Its classes are not numbered from 0, so which score means fire is not known.")
        names = [by_number[number] for number in numbers]
    return [printable(str(name)) for name in names] if isinstance(names, list) else []


def _layout(shape: list[int | None], named: int, notes: dict[str, str]) -> tuple[Layout | None, int]:
    """How a detector lays out its boxes, None for a classifier; and how many classes there are."""
    options = _literal(notes, "args")
    is_final = notes.get("end2end") == "True" or (isinstance(options, dict) and options.get("nms"))
    match shape:
        case [_, count] if count or named:
            return None, count or named
        case [_, _, 6] if named and (is_final or "task" in notes):  # the original YOLOv5 notes no task
            return Layout.FINAL_BOXES, named
        case [_, int(rows), anchors] if 4 < rows < (anchors or 10**6) and named in (0, rows - 4):
            return Layout.BY_ANCHOR, rows - 4
        case [_, None, None] if named and "imgsz" in notes:
            return Layout.FINAL_BOXES if is_final else Layout.BY_ANCHOR, named
        case [_, _, int(columns)] if named and columns == named + 5 and "end2end" not in notes:
            return Layout.WITH_OBJECTNESS, named
    raise LabError(f"Its output has the shape {shape}, which is not known as a YOLO detector's or a classifier's.")


def _shape(value: onnx.ValueInfoProto) -> list[int | None]:
    return [each.dim_value or None for each in value.type.tensor_type.shape.dim]


def _literal(notes: dict[str, str], key: str) -> Any:
    with suppress(KeyError, ValueError, SyntaxError):
        return ast.literal_eval(notes[key])
    return None
