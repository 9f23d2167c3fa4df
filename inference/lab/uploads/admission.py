import codecs
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from inference.lab.archive import unpack
from inference.lab.errors import LabError, require_train_extra
from inference.lab.orders import Admit, Report, Step
from inference.lab.uploads.trial import tried
from inference.serving.package import CARD_FILE, MODEL_FILE, TRAINED_FILE, Card


def admit(order: Admit, report: Report) -> Card:
    report(Step("Reading the file", 0))
    order.folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        if order.upload.suffix in (".pt", ".onnx"):
            _convert(order, Path(scratch))
        else:
            _unpack_package(order, Path(scratch))
    report(Step("Trying it in the pipeline", 0.6))
    return tried(order.folder)


def _convert(order: Admit, scratch: Path) -> None:
    require_train_extra(f"Converting a {order.upload.suffix} file")
    from inference.lab.uploads.foreign import package_onnx

    if order.upload.suffix == ".onnx":
        return package_onnx(order.upload, order)
    from inference.lab.uploads.checkpoint import checkpoint_as_onnx

    return package_onnx(checkpoint_as_onnx(order.upload, scratch), order)


def _unpack_package(order: Admit, scratch: Path) -> None:
    unpack(order.upload, scratch)
    cards = list(scratch.rglob(CARD_FILE))
    if len(cards) != 1 or not cards[0].with_name(MODEL_FILE).is_file():
        raise LabError(f"The archive must hold one package: a {CARD_FILE} with a {MODEL_FILE} beside it.")
    cards[0].write_bytes(cards[0].read_bytes().removeprefix(codecs.BOM_UTF8))  # as Windows may save an edited one
    for name in (CARD_FILE, MODEL_FILE, TRAINED_FILE):
        if (path := cards[0].with_name(name)).is_file():
            shutil.move(path, order.folder / name)
