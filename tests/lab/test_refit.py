"""On thermal pictures, where nothing is drawn and so it is quick. The browser test refits the verifier."""

import pytest

from inference.datasets import read_dataset
from inference.lab.errors import LabError
from inference.lab.examples import Example
from inference.lab.lineup import with_candidate
from inference.lab.orders import Refit, silently
from inference.lab.refit.refitting import refit
from inference.media.frame import Modality
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import SHIPPED_PACKAGES
from tests.shared import sample


def ground(*numbers):
    return [Example(sample(f"thermal/images/train/hituav_{n:04}.jpg"), Modality.THERMAL, False) for n in numbers]


def fires(split):
    burning = [each for each in read_dataset(sample("thermal"), split) if each.has_fire]
    return [Example(each.path, Modality.THERMAL, True) for each in burning[:: len(burning) // 30]]


def refitted(tmp_path, examples, start="thermal-classifier"):
    refit(Refit("ours", examples, SHIPPED_PACKAGES / start, PipelineOptions(), tmp_path / "package"), silently)
    return Pipeline(with_candidate(PipelineOptions(), tmp_path / "package", tmp_path / "lineup"))


def verdicts(pipeline, examples):
    return [pipeline.analyse(each.frame()).verdict for each in examples]


def test_a_refit_quiets_other_frames_of_a_false_alarm_and_keeps_the_fires(tmp_path):
    shipped, ours = Pipeline(), refitted(tmp_path, ground(47, 49, 66) + fires("train"))
    others = ground(48, 50, 67)
    assert "clear" not in verdicts(shipped, others)
    assert verdicts(ours, others) == ["clear"] * 3
    assert verdicts(ours, fires("val")) == verdicts(shipped, fires("val"))


@pytest.mark.parametrize(
    ("numbers", "start", "reason"),
    [
        ([1], "thermal-classifier", "nothing to learn"),
        ([48], "thermal-classifier", "sees none of the fires"),
        ([48], "thermal-detector", "has no head that a refit can change"),
    ],
)
def test_a_refit_that_cannot_work_says_why(tmp_path, numbers, start, reason):
    with pytest.raises(LabError, match=reason):
        refitted(tmp_path, ground(*numbers), start)
