"""Who is told what, and when."""

from datetime import timedelta

import pytest
from django.utils import timezone
from shapely import Point
from shapely.geometry import mapping

from monitor.console.management.commands.scheduler import WARM_UP_S
from monitor.dispatch import briefings, duties
from monitor.dispatch.models import Cursor, Delivery
from monitor.fleet.models import Drone
from monitor.incidents import actions, rearranging
from monitor.incidents.models import Zone
from monitor.ingest.health import Fault
from tests.apps.scenes import NOON, ORIGIN, bearing, ground, seen, under_the_drone

WORKER = Fault(key="worker", text="No worker is running.", notifies=True)


@pytest.fixture
def hear(hook, step):
    """Takes a step, and gives the messages that it brought."""

    def hear(*faults, **later):
        hook.received.clear()
        step(*faults, **later)
        return [message.json for message in hook.received]

    hook.up()
    return hear


@pytest.fixture
def subscribe(hook, destination_for):
    return lambda **fields: destination_for(hook, **fields)


@pytest.fixture
def judge(operator):
    def judge(incident, verdict, reason=""):
        incident.refresh_from_db()
        if incident.status == "new":
            actions.claim(incident, operator)
        actions.judge(incident, operator, verdict, reason)

    return judge


def gist(messages):
    return [
        (each["type"].removeprefix("incident."), each["incident"]["id"], each["incident"]["standing"])
        for each in messages
    ]


def test_a_fire_is_told_once_as_unconfirmed_then_confirmed_then_out(subscribe, sight, hear, judge, operator):
    subscribe()
    fire = sight(seen(ground()))
    (alert,) = hear()
    assert (alert["title"], alert["incident"]["confirmed"]) == (f"Incident {fire.id}: UNCONFIRMED fire", False)
    assert alert["text"].startswith("At 39.20000, -8.40000, within 20 m.\nNo person has confirmed it.")

    for second in range(1, 5):
        sight(seen(ground(east=second)), at_s=second)
    actions.claim(fire, operator)
    actions.note(fire, operator, "Looking")
    assert hear() == []

    judge(fire, "wildfire")
    (update,) = hear()
    assert (update["type"], update["incident"]["confirmed"]) == ("incident.update", True)
    assert "duty confirmed it as a wildfire." in update["text"]
    actions.close(fire, operator)
    assert gist(hear()) == [("cancellation", fire.id, "out")]
    sight(seen(ground()), at_s=600)
    assert gist(hear()) == [("alert", fire.id, "unconfirmed")]


@pytest.mark.parametrize(
    ("verdict", "kind", "undone"),
    [
        ("false_alarm", "cancellation", "alert"),
        ("known_burn", "cancellation", "alert"),
        ("wildfire", "update", "update"),
    ],
)
def test_a_verdict_and_its_undoing_are_both_told(subscribe, sight, hear, judge, operator, verdict, kind, undone):
    subscribe()
    fire = sight(seen(ground()))
    hear()
    judge(fire, verdict, "Seen from the tower")
    (message,) = hear()
    assert (message["type"], "Reason: Seen from the tower" in message["text"]) == (f"incident.{kind}", True)
    rearranging.undo(fire, operator)
    assert gist(hear()) == [(undone, fire.id, "unconfirmed")]


def test_those_told_follow_a_pin_out_of_their_area_and_back(subscribe, sight, hear, operator):
    subscribe(area=mapping(Point(ORIGIN.lon, ORIGIN.lat).buffer(0.005)))
    fire = sight(seen(ground()))
    hear()
    actions.claim(fire, operator)
    actions.move_pin(fire, operator, *ORIGIN.at(0, 3000), 10)
    (moved,) = hear()
    assert "moved 3000 m: disregard the earlier one" in moved["text"]
    assert moved["incident"]["lat"] == pytest.approx(ORIGIN.at(0, 3000).lat, abs=1e-6)
    rearranging.undo(fire, operator)
    assert [message["incident"]["lat"] for message in hear()] == [39.2]


def test_a_position_that_sightings_move_is_told_after_a_pause(subscribe, sight, hear):
    subscribe()
    sight(seen(ground(error_m=120), "smoke"))
    hear()
    for second in range(1, 4):
        sight(seen(ground(north=100, error_m=10), "smoke"), at_s=second)
    assert hear(seconds=60) == []
    (moved,) = hear(seconds=61)
    assert moved["incident"]["lat"] == pytest.approx(ORIGIN.at(0, 100).lat, abs=1e-4)
    assert hear(minutes=2) == []


def test_a_fire_inside_a_zone_is_told_only_once_confirmed(subscribe, sight, hear, judge, operator):
    subscribe()
    area, later = mapping(Point(ORIGIN.lon, ORIGIN.lat).buffer(0.01)), timezone.now() + timedelta(days=1)
    Zone.objects.create(
        name="Burn", area=area, starts_at=NOON - timedelta(days=1), expires_at=later, created_by=operator
    )
    fire = sight(seen(ground()))
    assert (fire.status, hear() + hear(minutes=10)) == ("silenced", [])
    actions.claim(fire, operator)
    assert hear() == []
    judge(fire, "wildfire")
    assert gist(hear()) == [("alert", fire.id, "confirmed")]


def test_a_merge_leads_those_told_to_the_other_incident_and_its_undoing_back(subscribe, sight, hear, operator):
    subscribe(area=mapping(Point(ORIGIN.lon, ORIGIN.lat).buffer(0.002)))
    near, far = sight(seen(ground())), sight(seen(ground(north=900)), at_s=5)
    assert gist(hear()) == [("alert", near.id, "unconfirmed")]
    actions.claim(far, operator)
    rearranging.merge(far, near, operator)
    assert gist(hear() + hear()) == [("update", near.id, "merged"), ("alert", far.id, "unconfirmed")]
    rearranging.undo(far, operator)
    reopened, parted = hear()
    assert gist([reopened]) == [("alert", near.id, "unconfirmed")]
    assert f"Incident {near.id} is a separate one again." in parted["text"]


def test_a_split_is_told_even_to_those_who_would_not_hear_of_the_new_incident(subscribe, sight, hear, judge, operator):
    subscribe(when="confirmed")
    fire = sight(seen(ground(), "smoke"))
    sight(seen(ground(east=100), "smoke"), at_s=5)
    assert hear() == []
    judge(fire, "wildfire")
    assert gist(hear()) == [("alert", fire.id, "confirmed")]

    other = rearranging.split(fire, operator, [fire.sightings.latest("id").id])
    kept, parted = hear() + hear()
    assert f"Incident {other.id} was split from it." in kept["text"]
    assert (kept["incident"]["lon"], gist([parted])) == (-8.4, [("alert", other.id, "unconfirmed")])
    rearranging.undo(fire, operator)
    assert gist(hear()) == [("update", fire.id, "confirmed"), ("update", other.id, "merged")]


def test_a_spot_fire_is_told_with_its_own_position_and_not_as_confirmed(subscribe, sight, hear, judge):
    subscribe()
    judge(fire := sight(seen(ground(error_m=10))), "wildfire")
    hear()
    sight(seen(ground(north=100, error_m=10)), at_s=60)
    (spot,) = hear()
    assert f"UNCONFIRMED spot fire at {ORIGIN.at(0, 100).lat:.5f}, -8.40000, within 10 m." in spot["text"]
    judge(fire, "wildfire")
    (confirmed,) = hear()
    assert "\nSpot fire at" in confirmed["text"]


@pytest.mark.parametrize(
    ("location", "is_told"),
    [
        (ground(), True),
        (ground(north=700, error_m=20), False),
        (ground(north=700, error_m=300), True),
        (bearing((0, 5000), (0, 0)), True),
        (under_the_drone(north=9000), False),
        (None, True),
    ],
)
def test_an_area_hears_of_every_fire_that_may_be_inside_it(subscribe, sight, hear, location, is_told):
    subscribe(area=mapping(Point(ORIGIN.lon, ORIGIN.lat).buffer(0.005)))
    sight(seen(location))
    assert len(hear()) == is_told


def test_a_severity_is_met_by_flame_or_by_a_confirmation(subscribe, sight, hear, judge):
    subscribe(min_severity="high")
    first, second = sight(seen(ground(), "smoke")), sight(seen(ground(5000), "smoke"), at_s=1)
    assert hear() == []
    sight(seen(ground(), "fire"), at_s=2)
    judge(second, "wildfire")
    assert gist(hear()) == [("alert", first.id, "unconfirmed"), ("alert", second.id, "confirmed")]


def test_an_unclaimed_alarm_escalates_once_and_the_claim_is_told(subscribe, sight, hear, operator):
    subscribe(when="unclaimed", escalate_after_min=3)
    fire, claimed = sight(seen(ground())), sight(seen(ground(5000)), at_s=1)
    actions.claim(claimed, operator)
    assert hear() + hear(seconds=170) == []
    (escalation,) = hear(seconds=20)
    assert escalation["title"] == f"UNCLAIMED. Incident {fire.id}: UNCONFIRMED fire"
    assert hear(minutes=30) == []
    actions.claim(fire, operator)
    assert ["It has now been claimed." in message["text"] for message in hear()] == [True]


def test_those_told_at_once_get_the_escalation_too_and_again_after_a_lapsed_claim(subscribe, sight, hear, operator):
    subscribe()
    fire = sight(seen(ground()))
    assert [kind for kind, *_ in gist(hear() + hear(minutes=5))] == ["alert", "escalation"]
    actions.claim(fire, operator)
    hear()
    hear(minutes=6)
    actions.lapse()
    assert hear() == []
    assert gist(hear(minutes=5)) == [("escalation", fire.id, "unconfirmed")]


def test_exercises_and_archives_tell_no_one(subscribe, sight, hear, judge):
    destination = subscribe()
    drill = sight(seen(ground()), sender=Drone.objects.create(name="Drill", is_exercise=True))
    old = sight(seen(ground()), archive=True)
    assert (drill.realm, old.realm) == ("exercise", "archive")
    judge(drill, "wildfire")
    briefings.catch_up(destination)
    assert hear() + hear(hours=1) == []


def test_reading_the_log_again_sends_nothing_twice(subscribe, sight, hear):
    subscribe()
    sight(seen(ground()))
    assert len(hear()) == 1
    Cursor.objects.update(seq=0)
    assert hear() == []


def test_a_fault_is_told_once_and_its_end_only_to_those_told(subscribe, hear):
    subscribe()
    subscribe(wants_faults=False)
    quiet = Fault(key="backlog", text="Analysis is behind.")
    assert hear(WORKER, quiet) == []
    (fault,) = hear(WORKER, quiet, seconds=6)
    assert (fault["type"], fault["text"].splitlines()[0]) == ("fault.began", WORKER.text)
    subscribe()
    assert hear(WORKER, minutes=10) + hear() == []
    assert [message["type"] for message in hear(seconds=46)] == ["fault.ended"]
    assert hear(minutes=10) == []


def test_neither_a_blip_nor_a_restarted_schedulers_silence_is_told(subscribe, hear):
    subscribe()
    assert hear(WORKER) + hear(seconds=2) + hear(seconds=6) + hear(WORKER, seconds=1) == []
    assert len(hear(WORKER, seconds=6)) == 1
    assert hear() + hear(seconds=WARM_UP_S + 1) + hear(WORKER) + hear(WORKER, minutes=5) == []


def test_a_paused_destination_gets_nothing_and_raises_no_banner(subscribe, sight, hear):
    subscribe(is_active=False)
    sight(seen(ground()))
    assert hear(WORKER) + hear(WORKER, minutes=10) == []
    assert (Delivery.objects.count(), duties.undelivered()) == (0, 0)


def test_a_message_that_cannot_be_written_shows_and_holds_up_no_other(subscribe, sight, hear, monkeypatch):
    monkeypatch.setattr(briefings, "_failed_at", {})
    destination = subscribe()
    damaged, other = sight(seen(ground())), sight(seen(ground(5000)), at_s=1)
    destination.briefings.create(incident=damaged, told={"id": "damaged"})
    assert gist(hear() + hear(seconds=30)) == [("alert", other.id, "unconfirmed")]
    assert duties.undelivered() == 1


def test_each_spot_fire_is_told_and_a_claim_does_not_confirm_it(subscribe, sight, hear, judge, operator):
    subscribe()
    judge(fire := sight(seen(ground(error_m=10))), "wildfire")
    hear()
    for at_s, (east, north) in enumerate([(0, 100), (-120, 0)], 1):
        sight(seen(ground(east, north, 10)), at_s=at_s)
        assert "UNCONFIRMED spot fire at {:.5f}, {:.5f}".format(*ORIGIN.at(east, north)) in hear()[0]["text"]
    sight(seen(ground(0, 100, 10)), at_s=9)
    actions.claim(fire, operator)
    assert hear() == []

    judge(fire, "wildfire")
    assert "confirmed too" in hear()[0]["text"]
    rearranging.undo(fire, operator)
    assert "no longer confirmed" in hear()[0]["text"]


def test_fire_seen_again_away_from_the_pin_is_told_with_its_own_position(subscribe, sight, hear, judge, operator):
    subscribe()
    for at_s in range(3):
        fire = sight(seen(ground(error_m=10)), at_s=at_s)
    judge(fire, "wildfire")
    actions.close(fire, operator)
    hear()
    sight(seen(ground(0, 140, 10)), at_s=600)
    assert "{:.5f}, {:.5f}".format(*ORIGIN.at(0, 140)) in hear()[0]["text"]


def test_an_area_hears_of_a_vague_spot_fire_in_it(subscribe, sight, hear, judge):
    subscribe(area=mapping(Point(*ORIGIN.at(0, 400)[::-1]).buffer(0.002)))
    judge(sight(seen(ground(error_m=10))), "wildfire")
    assert hear() == []
    sight(seen(ground(0, 220, 80)), at_s=30)
    assert "spot fire" in hear()[0]["text"]


def test_tak_gets_a_marker_for_a_spot_fire(tak, destination_for, sight, step, judge):
    tak.up()
    destination_for(tak)
    judge(sight(seen(ground(error_m=10))), "wildfire")
    sight(seen(ground(0, 100, 10)), at_s=30)
    step()
    assert [round(float(each[0].get("lat")), 5) for each in tak.received] == [39.2, round(ORIGIN.at(0, 100).lat, 5)]
