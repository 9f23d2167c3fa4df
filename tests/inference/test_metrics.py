import numpy as np
import pytest

from inference.boxes import Boxes, surroundings
from inference.evaluation.metrics import Rate, average_precision, precision_recall
from inference.serving.detector import distinct, voted

A, B, ELSEWHERE = (0, 0, 10, 10), (20, 20, 30, 30), (50, 50, 60, 60)


def boxes(*scored, classes=None):
    xyxy = np.array([box for box, _ in scored], np.float32).reshape(-1, 4)
    return Boxes(xyxy, np.array(classes or [0] * len(scored), int), np.array([s for _, s in scored], np.float32))


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (boxes(), 0),
        (boxes((A, 0.9), (B, 0.8)), 1),
        (boxes((A, 0.9)), 0.5),
        (boxes((ELSEWHERE, 0.9), (A, 0.8), (B, 0.7)), 2 / 3),
        (boxes((A, 0.9), (A, 0.8), (B, 0.7)), 0.5 + 0.5 * 2 / 3),
        (boxes(((0, 0, 10, 4.9), 0.9)), 0),
        (boxes((A, 0.9), classes=[1]), 0),
    ],
)
def test_average_precision(found, expected):
    assert average_precision([found], [boxes((A, 1), (B, 1))], 0) == pytest.approx(expected)


def test_tied_scores_are_one_point_on_the_curve():
    precision, recall = precision_recall([0, 0, 0.9], [True, False, True], positives=2)
    assert (precision.tolist(), recall.tolist()) == (pytest.approx([1, 2 / 3]), [0.5, 1])


@pytest.mark.parametrize(("rate", "interval"), [(Rate(9, 10), (0.596, 0.982)), (Rate(0, 90), (0, 0.041))])
def test_wilson_intervals(rate, interval):
    assert rate.interval == pytest.approx(interval, abs=1e-3)


def test_a_kept_box_moves_towards_those_of_its_class_that_agree_with_it():
    beside, point = (2, 0, 12, 10), (70, 70, 70, 70)
    found = boxes((A, 0.6), (beside, 0.2), (beside, 0.5), (B, 0.4), (point, 0.1), classes=[0, 0, 1, 0, 0])
    kept = voted(found, np.array([0, 4]))
    assert kept.xyxy == pytest.approx(np.array([(0.5, 0, 10.5, 10), point]))
    assert kept.scores == pytest.approx([0.6, 0.1])


def test_a_box_inside_a_better_one_of_its_class_is_dropped():
    found = boxes(((2, 2, 5, 5), 0.5), (A, 0.9), ((2, 2, 5, 5), 0.4), (B, 0.3), classes=[0, 0, 1, 0])
    assert distinct(found).scores.tolist() == pytest.approx([0.9, 0.4, 0.3])
    assert len(distinct(boxes())) == 0


@pytest.mark.parametrize(("box", "window"), [((0, 0, 4, 4), (0, 0, 150, 150)), ((0, 100, 900, 200), (0, 0, 1000, 500))])
def test_the_verifiers_window_stays_in_the_picture(box, window):
    assert surroundings(box, (1000, 500)) == window
