import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from onnx import numpy_helper

from inference.lab.lineup import with_candidate
from inference.lab.orders import Refit, Report, Step
from inference.lab.refit.head import EPOCHS, LAYERS, Refitting
from inference.lab.refit.lessons import SHARE, lessons
from inference.lab.refit.tap import Tap
from inference.lab.uploads.trial import tried, write_card
from inference.serving.package import MODEL_FILE, TRAINED_FILE, Card, Package, sha256_of
from inference.training.fit import use_threads


def refit(order: Refit, report: Report) -> Card:
    use_threads(1)
    report(Step("Loading the models", 0))
    judge = Package.open(order.start_from)
    with TemporaryDirectory() as scratch:
        tap = Tap(judge, with_candidate(order.serving, order.start_from, Path(scratch, "lineup")), Path(scratch))
        found = lessons(tap, order.examples, report)

    refitting = Refitting(found.false_alarms, found.fires)
    for epoch, losses in enumerate(refitting.epochs(), 1):
        report(Step(f"Epoch {epoch} of {EPOCHS}", SHARE + 0.05 * epoch / EPOCHS, epoch, losses))

    report(Step("Exporting", SHARE + 0.05))
    model = onnx.load(judge.model_path)
    tensors = {tensor.name.removeprefix("head."): tensor for tensor in model.graph.initializer}
    for name, values in refitting.widened({name: numpy_helper.to_array(tensors[name]) for name in LAYERS}).items():
        tensors[name].CopyFrom(numpy_helper.from_array(values, tensors[name].name))
    model.graph.ClearField("value_info")  # it holds the narrower shapes
    order.folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, order.folder / MODEL_FILE)
    if (trained := order.start_from / TRAINED_FILE).exists():  # fine-tuning starts from the model before its refits
        shutil.copyfile(trained, order.folder / TRAINED_FILE)
    data = f"{judge.card.version}, refitted on {found.alarming_pictures} false alarms. {judge.card.data}"
    changes = {"name": order.name, "data": data, "metrics": {}, "sha256": sha256_of(order.folder / MODEL_FILE)}
    write_card(judge.card.model_copy(update=changes), order.folder)
    return tried(order.folder)
