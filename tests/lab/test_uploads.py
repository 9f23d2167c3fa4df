"""Other people's models, good and bad."""

import io
import json
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from ultralytics.nn.tasks import ClassificationModel, DetectionModel

from inference.lab.ending import Ending
from inference.lab.errors import LabError, UnknownClassesError
from inference.lab.orders import Admit, silently
from inference.lab.uploads.admission import admit
from inference.media.frame import Modality
from inference.options import PipelineOptions
from inference.serving.classifier import classify
from inference.serving.detector import detect
from inference.serving.package import CARD_FILE, MODEL_FILE, Package
from inference.serving.session import Session
from inference.serving.thresholds import sigmoid
from monitor.lab.models import Version
from tests.lab.files import package, zipped

PIXELS = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)


@pytest.fixture
def admitted(tmp_path):
    def admitted(suffix, data, **meanings):
        (upload := tmp_path / f"upload{suffix}").write_bytes(data)
        admit(Admit(upload, "theirs", Modality.RGB, meanings, tmp_path / "package"), silently)
        return Session(Package.open(tmp_path / "package"), PipelineOptions())

    return admitted


def always(answer, last="Identity", **notes):
    """An ONNX model that gives one answer to every picture."""
    answer = np.array([answer], np.float32)
    nodes = [
        helper.make_node("ReduceMean", ["images"], ["mean"], keepdims=0),
        helper.make_node("Sub", ["mean", "mean"], ["zero"]),
        helper.make_node("Add", ["zero", "answer"], ["raw"]),
        helper.make_node(last, ["raw"], ["output"]),
    ]
    ends = ("images", (1, 3, 64, 64)), ("output", answer.shape)
    given, gives = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name, shape in ends)
    graph = helper.make_graph(nodes, "always", given, gives, [numpy_helper.from_array(answer, "answer")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, {key: str(value) for key, value in notes.items()})
    return model.SerializeToString()


def saved(checkpoint):
    torch.save(checkpoint, file := io.BytesIO())
    return file.getvalue()


class Touches:
    """Unpickled freely, it makes an empty file."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


NAMES = {0: "smoke", 1: "person", 2: "Flame"}
FIRE_AND_SMOKE = {0: "fire", 1: "smoke"}
BY_ANCHOR = [[20, 30, 10, 20, 0.8, 0, 0], [50, 50, 8, 8, 0, 0.9, 0], [10, 10, 4, 4, 0, 0, 0.6]] + [[0] * 7] * 9
FINAL = [[15, 20, 25, 40, 0.8, 0], [46, 46, 54, 54, 0.9, 1], [8, 8, 12, 12, 0.6, 2]]
LAYOUTS = {
    "by anchor": always(np.transpose(BY_ANCHOR), names=NAMES),
    "final boxes": always(FINAL, names=NAMES, end2end=True),
    "objectness": always([[*row[:4], max(row[4:]), *np.sign(row[4:])] for row in BY_ANCHOR], names=NAMES),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_detectors_classes_become_ours_whatever_their_order(admitted, layout):
    with pytest.raises(UnknownClassesError, match="'person': ''"):
        admitted(".onnx", LAYOUTS[layout])
    session = admitted(".onnx", LAYOUTS[layout], person="harmless")
    boxes = detect(session, PIXELS, (64, 64), 0.1)
    assert [session.card.classes[each] for each in boxes.classes] == ["smoke", "fire"]
    assert boxes.xyxy.tolist() == [[15, 20, 25, 40], [8, 8, 12, 12]]
    assert boxes.scores.tolist() == pytest.approx([0.8, 0.6])


def test_classes_that_are_not_numbered_from_zero_are_refused(admitted):
    with pytest.raises(LabError, match="not numbered from 0"):
        admitted(".onnx", always([0.2, 0.8], names={1: "no_fire", 2: "fire"}))


def test_a_classifiers_burning_classes_are_added_up(admitted):
    session = admitted(".onnx", always(np.log([0.5, 0.3, 0.2]), names={0: "no_fire", 1: "fire", 2: "smoke"}))
    assert sigmoid(classify(session, PIXELS).logit) == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("names", [{1: "fire", 0: "no_fire"}, {"1": "fire", "0": "no_fire"}, ["no_fire", "fire"]])
def test_class_names_go_by_their_numbers(admitted, names):
    session = admitted(".onnx", always(np.log([0.1, 0.9]), names=names))
    assert sigmoid(classify(session, PIXELS).logit) == pytest.approx(0.9, abs=1e-4)


def test_the_300_boxes_of_a_one_class_yolov10_are_not_read_as_the_original_yolov5s(admitted):
    """Both have six columns, and an older export notes neither `end2end` nor `nms`."""
    session = admitted(".onnx", always([FINAL[0]] + [[0] * 6] * 299, names={0: "fire"}, task="detect"))
    boxes = detect(session, PIXELS, (64, 64), 0.1)
    assert (boxes.xyxy.tolist(), boxes.scores.tolist()) == ([[15, 20, 25, 40]], pytest.approx([0.8]))


def test_classes_that_are_scored_each_by_itself_are_not_added_up(admitted):
    model = always(np.log([9, 4, 1.5]), last="Sigmoid", names={0: "no_fire", 1: "fire", 2: "smoke"})  # 0.9, 0.8, 0.6
    assert sigmoid(classify(admitted(".onnx", model), PIXELS).logit) == pytest.approx(0.8, abs=1e-4)


def test_shares_that_are_reshaped_at_the_end_are_not_taken_for_logits(admitted):
    model = onnx.load_from_string(always(np.log([0.1, 0.9]), last="Softmax", names={0: "no_fire", 1: "fire"}))
    end = Ending(model)
    axis = end.constant([2], np.int64)
    model.graph.output[0].name = end.node("Squeeze", end.node("Unsqueeze", end.start, axis), axis)
    assert sigmoid(classify(admitted(".onnx", model.SerializeToString()), PIXELS).logit) == pytest.approx(0.9, abs=1e-4)


def test_an_ultralytics_checkpoint_is_served_with_the_answers_that_torch_gives(admitted):
    torch.manual_seed(0)
    model = DetectionModel("yolov8n.yaml", nc=2, verbose=False).eval()
    model.names = {0: "smoke", 1: "fire"}
    for branch in model.model[-1].cv3:
        branch[-1].bias.data = torch.tensor([-1.0, -3.0])
    session = admitted(".pt", saved({"model": model, "train_args": {"imgsz": 64}}))
    with torch.no_grad():
        expected = model(torch.from_numpy(PIXELS).permute(2, 0, 1)[None] / 255)[0][0].numpy()
    np.testing.assert_allclose(session.run(PIXELS)[0][0], expected[[0, 1, 2, 3, 5, 4]], atol=1e-2)


def test_an_ultralytics_classifier_gives_the_share_of_its_fire_class(admitted):
    model = ClassificationModel("yolo11n-cls.yaml", nc=2, verbose=False)
    model.names = {0: "no_fire", 1: "fire"}
    model.model[-1].linear.weight.data.zero_()
    model.model[-1].linear.bias.data = torch.tensor([0.2, 0.8]).log()
    session = admitted(".pt", saved({"model": model, "train_args": {"imgsz": 64}}))
    assert sigmoid(classify(session, PIXELS).logit) == pytest.approx(0.8, abs=1e-3)


@pytest.mark.parametrize("write", [saved, pickle.dumps], ids=["torch", "bare"])
def test_a_pickle_that_would_run_code_is_refused_unrun(admitted, tmp_path, write):
    with pytest.raises(LabError, match="would run code"):
        admitted(".pt", write({"model": Touches(tmp_path / "ran")}))
    assert not (tmp_path / "ran").exists()
    pickle.loads(pickle.dumps(Touches(tmp_path / "ran"))).close()
    assert (tmp_path / "ran").exists()


def with_card(**changes):
    files = package("thermal-detector")
    return zipped(files | {CARD_FILE: json.dumps(json.loads(files[CARD_FILE]) | changes)})


def test_a_card_that_was_edited_on_windows_is_read(admitted):
    files = package("thermal-detector", strong=0.6)
    session = admitted("", zipped(files | {CARD_FILE: files[CARD_FILE].decode().encode("utf-8-sig")}))
    assert session.card.thresholds["strong"] == 0.6


def test_a_checkpoint_of_the_original_yolov5_is_told_what_to_upload(admitted, monkeypatch):
    with monkeypatch.context() as theirs:
        model = type("DetectionModel", (), {"__module__": "models.yolo"})
        for name in ("models", "models.yolo"):
            theirs.setitem(sys.modules, name, SimpleNamespace(DetectionModel=model))
        checkpoint = saved({"model": model()})
    with pytest.raises(LabError, match="Upload an ONNX export"):
        admitted(".pt", checkpoint)


@pytest.mark.parametrize(
    ("suffix", "make", "reason"),
    [
        (".onnx", lambda: LAYOUTS["by anchor"][:200], "not an ONNX model, or it is damaged"),
        (".onnx", lambda: always([np.nan], names={0: "fire"}), "not numbers"),
        (".onnx", lambda: always([1, 2], names={0: "normal", 1: "neutral"}), "None of its classes means fire"),
        (".onnx", lambda: always([9], names={0: "no_fire", 1: "fire"}), "names 2 classes and scores 1"),
        (".onnx", lambda: always([1, 2], names={0: "fire", 1: "smoke"}), "every picture would be a fire"),
        (".onnx", lambda: always([[0.5, 0.5, 0.2, 0.2, 0.1, 0.9]], names=FIRE_AND_SMOKE, task="detect"), "RT-DETR"),
        (".onnx", lambda: always([[[1]]]), "not known as a YOLO detector's"),
        (".pt", lambda: saved({"model": {}})[:100], "damaged"),
        (".pt", lambda: saved({"weight": torch.zeros(1)}), "neither an Ultralytics detector"),
        ("", lambda: zipped(package("thermal-detector") | {MODEL_FILE: b"cut"}), "does not match the hash"),
        ("", lambda: zipped({MODEL_FILE: b""}), "must hold one package"),
        ("", lambda: with_card(thresholds={}), "lacks the thresholds"),
        ("", lambda: zipped(package("thermal-classifier", alert_normal=65)), "alert_normal is 65"),
        ("", lambda: with_card(classes=["fire", "smoke"]), "a score for each class"),
        ("", lambda: with_card(task="verify"), "no place for a thermal model"),
    ],
)
def test_a_corrupt_model_is_refused_with_the_reason(admitted, suffix, make, reason):
    with pytest.raises(LabError, match=reason):
        admitted(suffix, make())


def test_weights_that_point_at_a_file_on_the_server_are_refused(admitted, tmp_path):
    model = onnx.load_from_string(always([1.0], names={0: "fire"}))
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "upload.onnx")
    with pytest.raises(LabError, match="weights are in other files"):
        admitted(".onnx", model.SerializeToString())


def test_the_child_refuses_an_upload_and_the_page_says_why(send, work, client):
    send("models/upload", "Best.ZIP", {"../card.json": "{}"})
    job = work()
    assert "would write outside its folder" in client.get(job.get_absolute_url()).text
    assert (job.status, Version.objects.count(), job.folder.exists()) == ("failed", 0, False)


def test_an_upload_waits_for_its_classes_and_can_then_be_downloaded_as_a_package(send, work_here, client, admitted):
    send("models/upload", "<b>.onnx", LAYOUTS["by anchor"])
    job = work_here()
    assert "person" in client.get(job.get_absolute_url()).text
    client.post(f"/lab/jobs/{job.id}/answer", {"class0": "fire", "class1": "harmless", "class2": "smoke"})
    version = work_here().version
    assert (version.name, version.role) == ("<b>", "rgb-detect")
    assert "&lt;b&gt;" in client.get(version.get_absolute_url()).text
    download = b"".join(client.get(f"/lab/models/{version.id}/package"))
    assert admitted("", download).card == version.card
    assert Path(version.folder, MODEL_FILE).exists()
