"""On thermal pictures, where it is quick. The browser test refits the verifier."""

from dataclasses import replace

import numpy as np
import pytest

from inference.analysis import Sensitivity
from inference.datasets import DatasetError, read_dataset
from inference.lab.errors import LabError
from inference.lab.examples import Example, keep
from inference.lab.lineup import with_candidate
from inference.lab.orders import Refit, silently
from inference.lab.refit.drawn import Drawings
from inference.lab.refit.prototypes import rounds
from inference.lab.refit.refitting import refit
from inference.lab.refit.tap import Look
from inference.media.frame import Modality
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import SHIPPED_PACKAGES
from tests.shared import sample

HIGH = PipelineOptions(Sensitivity.HIGH)  # at which these frames are false alarms


def ground(*numbers):
    return [Example(sample(f"thermal/images/train/hituav_{n:04}.jpg"), Modality.THERMAL, False) for n in numbers]


def fires(split):
    burning = [each for each in read_dataset(sample("thermal"), split) if each.has_fire]
    return [Example(each.path, Modality.THERMAL, True) for each in burning[:: len(burning) // 30]]


def kept(tmp_path, examples):
    folder = tmp_path / "pictures"
    return [replace(e, path=keep(e.path.read_bytes(), e.path.name, e.modality, folder)) for e in examples]


def refitted(tmp_path, examples, start="thermal-classifier"):
    refit(Refit("ours", kept(tmp_path, examples), SHIPPED_PACKAGES / start, HIGH, tmp_path / "package"), silently)
    return Pipeline(with_candidate(HIGH, tmp_path / "package", tmp_path / "lineup"))


def verdicts(pipeline, examples):
    return [pipeline.analyse(each.frame()).verdict for each in examples]


def test_a_refit_quiets_other_frames_of_a_false_alarm_and_keeps_plain_fires(tmp_path):
    shipped, ours = Pipeline(HIGH), refitted(tmp_path, ground(48, 65, 66) + fires("train"))
    others = ground(47, 50, 67)
    assert "clear" not in verdicts(shipped, others)
    assert verdicts(ours, others).count("clear") >= 2
    plain = [each for each in fires("val") if shipped.analyse(each.frame()).score > 0.9]
    assert len(plain) > 20
    assert set(verdicts(ours, plain)) == {"alert"}


def test_a_refit_raises_no_score_and_leaves_most_fires_exactly_as_they_were(tmp_path):
    pipelines = Pipeline(HIGH), refitted(tmp_path, ground(48, 65, 66) + fires("train"))
    frames = [each.frame() for each in fires("val") + ground(*range(1, 20))]
    before, after = (np.array([each.analyse(frame).score for frame in frames]) for each in pipelines)
    assert (after <= before + 1e-5).all()
    assert (before - after < 1e-6)[before > 0.9].mean() > 0.8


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


def test_a_refit_keeps_fires_on_the_ground_that_it_learnt_was_harmless(tmp_path):
    learnt = ground(47, 48, 50, 65, 66, 67) + fires("train")
    frames = list(Drawings(np.random.default_rng(1), kept(tmp_path, learnt)).frames())
    pipelines = Pipeline(HIGH), refitted(tmp_path, learnt)
    before, after = (np.array([each.analyse(frame).score for frame in frames]) for each in pipelines)
    assert before.mean() > 0.8
    assert (before - after).mean() < 0.008  # twice this, with no fires drawn into its lessons


def test_ground_that_cannot_be_read_stops_the_drawing_of_fires():
    without_views = ground(48)
    with pytest.raises(DatasetError, match="cannot be read"):
        list(Drawings(np.random.default_rng(1), without_views).frames())


def test_windows_that_are_all_alike_give_weights_that_are_numbers():
    look = Look(1.0, np.ones(8, np.float32), np.ones(8, np.float32))
    *_, (prototypes, _) = rounds([look], [look])
    assert np.isfinite(prototypes.directions).all()
    assert np.isfinite(prototypes.weights).all()
