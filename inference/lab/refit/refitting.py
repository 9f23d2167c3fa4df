import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx

from inference.lab.lineup import with_candidate
from inference.lab.orders import Refit, Report, Step
from inference.lab.refit.head import add_lowering
from inference.lab.refit.lessons import SHARE, lessons
from inference.lab.refit.prototypes import ROUNDS, rounds
from inference.lab.refit.tap import Tap
from inference.lab.uploads.trial import tried, write_card
from inference.serving.package import MODEL_FILE, TRAINED_FILE, Card, Package, sha256_of


def refit(order: Refit, report: Report) -> Card:
    report(Step("Loading the models", 0))
    judge = Package.open(order.start_from)
    with TemporaryDirectory() as scratch:
        tap = Tap(judge, with_candidate(order.serving, order.start_from, Path(scratch, "lineup")), Path(scratch))
        found = lessons(tap, order.examples, report)

    fits = []
    for number, (prototypes, losses) in enumerate(rounds(found.false_alarms, found.fires), 1):
        report(Step(f"Round {number} of {ROUNDS}", SHARE + 0.05 * number / ROUNDS, number, losses))
        fits.append(prototypes)

    report(Step("Exporting", SHARE + 0.05))
    add_lowering(model := onnx.load(judge.model_path), fits[-1])
    order.folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, order.folder / MODEL_FILE)
    if (trained := order.start_from / TRAINED_FILE).exists():  # fine-tuning starts from the model before its refits
        shutil.copyfile(trained, order.folder / TRAINED_FILE)
    data = f"{judge.card.version}, refitted on {found.alarming_pictures} false alarms. {judge.card.data}"
    changes = {"name": order.name, "data": data, "metrics": {}, "sha256": sha256_of(order.folder / MODEL_FILE)}
    write_card(judge.card.model_copy(update=changes), order.folder)
    return tried(order.folder)
