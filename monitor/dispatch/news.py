"""What has changed since a destination was last told that is worth a message. Most sightings change nothing."""

from inference.geo import distance_m
from monitor.dispatch.audience import rank
from monitor.dispatch.facts import Facts, Standing
from monitor.incidents.models import BY_HAND

DRIFT_M = 50
ALARMS = {
    "spot": "New fire outside its known outline.",
    "doubled": "Its area has doubled.",
    "rekindled": "Fire seen again after it was closed.",
    "stronger": "Stronger evidence has been seen.",
    "unzoned": "It has been seen where or when no zone covers it.",
}
"""The other reasons to alarm again are the console's own business, or show as a change of position."""


def at_once(told: Facts, facts: Facts) -> list[str]:
    """What a person did, and what sounded the alarm."""
    news = []
    is_another_spot = facts.alarm_reason == "spot" and facts.spot != told.spot
    if (_alarmed_since(told, facts) or is_another_spot) and facts.alarm_reason in ALARMS:
        news.append(ALARMS[facts.alarm_reason])
    elif not told.standing.is_live and facts.standing.is_live:
        news.append("It is open again.")
    elif told.standing == Standing.CONFIRMED and facts.standing.is_live and facts.standing != told.standing:
        news.append("The confirmation was withdrawn.")
    elif (told.standing, told.merged_into_id) != (facts.standing, facts.merged_into_id):
        news.append("This replaces the earlier message.")
    elif facts.alarm_reason == "spot" and facts.is_spot_confirmed != told.is_spot_confirmed:
        news.append(f"The spot fire is {'confirmed too' if facts.is_spot_confirmed else 'no longer confirmed'}.")
    news += _rearrangements(told, facts)
    if not facts.standing.is_live:
        return news
    if told.place != facts.place and _is_repositioned(told, facts):
        news.append(move(told, facts))
    elif facts.method == BY_HAND and told.error_m != facts.error_m:
        news.append("Its error radius has changed.")
    if rank(facts.severity) > rank(told.severity):
        news.append(f"Severity is now {facts.severity}.")
    return news


def has_drifted(told: Facts, facts: Facts) -> bool:
    """More sightings have moved it further than either position's error."""
    if not facts.standing.is_live:
        return False
    if told.place and facts.place:
        return distance_m(*told.place, *facts.place) > max(DRIFT_M, min(told.error_m or 0, facts.error_m or 0))
    return told.place != facts.place or (told.viewpoint is None) != (facts.viewpoint is None)


def move(told: Facts, facts: Facts) -> str:
    if told.place and facts.place:
        return f"The position has moved {distance_m(*told.place, *facts.place):.0f} m: disregard the earlier one."
    if told.place:
        return "The earlier position was withdrawn."
    return "It has now been located." if facts.place else "The drone's position is now known."


def _rearrangements(told: Facts, facts: Facts) -> list[str]:
    changes = {
        "Incident {} was merged into it.": {*facts.took_in} - {*told.took_in},
        "Incident {} is a separate one again.": {*told.took_in} - {*facts.took_in},
        "Incident {} was split from it.": {*facts.split_off} - {*told.split_off},
        "Incident {} is part of it again.": {*told.split_off} - {*facts.split_off},
    }
    return [sentence.format(number) for sentence, numbers in changes.items() for number in sorted(numbers)]


def _is_repositioned(told: Facts, facts: Facts) -> bool:
    by_hand = BY_HAND in (told.method, facts.method) or bool(_rearrangements(told, facts))
    found_or_lost = not told.place or not facts.place
    return by_hand or found_or_lost or (_alarmed_since(told, facts) and has_drifted(told, facts))


def _alarmed_since(told: Facts, facts: Facts) -> bool:
    return facts.alarmed_at is not None and (told.alarmed_at is None or facts.alarmed_at > told.alarmed_at)
