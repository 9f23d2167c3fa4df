from datetime import timedelta

import pytest

from monitor.incidents.models import Incident
from tests.apps.scenes import NOON
from tests.history.flying import shoot

DAYS = [NOON + timedelta(days=day) for day in range(4)]


@pytest.fixture
def opened(drone):
    frame = shoot(drone)

    def incident(day, verdict="", claim_s=None, **fields):
        at = NOON + timedelta(days=day)
        fields |= dict.fromkeys(["opened_at", "first_seen_at", "last_seen_at"], at)
        claimed_at = claim_s and at + timedelta(seconds=claim_s)
        return Incident.objects.create(frame=frame, verdict=verdict, first_claimed_at=claimed_at, **fields)

    return incident


def figures(client, edges=DAYS, **query):
    return client.get("/api/v1/figures", {"edge": [each.isoformat() for each in edges], **query})


def test_periods_count_verdicts_and_an_empty_one_has_no_share_and_no_time(duty, opened):
    opened(0, "wildfire", 10)
    opened(0.5, "false_alarm", 20, verdict_reason="Dust")
    opened(0.9, "second_look", 90)
    opened(2, "false_alarm", 40, verdict_reason=" dust")
    opened(2.5)
    found = figures(duty).json()

    columns = ("incidents", "undecided", "false_share", "claim_median_s", "unclaimed")
    assert [[each[name] for name in columns] for each in (*found["periods"], found["total"])] == [
        [3, 1, 0.5, 20, 0],
        [0, 0, None, None, 0],
        [2, 1, 1, 40, 1],
        [5, 2, pytest.approx(2 / 3), 30, 1],
    ]
    assert found["false_reasons"] == [["dust", 2]]


def test_exercises_merged_incidents_and_other_times_are_left_out(duty, opened):
    kept = opened(1)
    opened(1, merged_into=kept)
    opened(1, realm="exercise")
    opened(-0.1)
    opened(3)
    assert [figures(duty, realm=realm).json()["total"]["incidents"] for realm in ("current", "exercise")] == [1, 1]


def test_an_incident_opened_by_hand_does_not_flatter_the_time_to_claim(duty, opened, operator):
    opened(0, claim_s=60)
    opened(0, claim_s=1, opened_by=operator)
    total = figures(duty).json()["total"]
    assert (total["incidents"], total["claimed"], total["claim_median_s"]) == (2, 1, 60)


@pytest.mark.parametrize("edges", [DAYS[:1], DAYS[::-1], DAYS * 30, [each.replace(tzinfo=None) for each in DAYS]])
def test_periods_that_make_no_sense_are_refused(duty, edges):
    assert figures(duty, edges).status_code == 422
