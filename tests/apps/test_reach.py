"""Incidents are sieved by position before they are matched, and the sieve must let every true match through."""

from dataclasses import replace

import pytest

from inference.geo.earth import Place
from monitor.incidents.models import Incident
from tests.apps.scenes import ground, report, seen


@pytest.mark.parametrize("start", [Place(-16.8, 179.9995), Place(78, 15)], ids=["date line", "arctic"])
def test_a_vague_look_joins_a_fire_to_its_west(drone, other_drone, start):
    for sender, east, error_m in ((drone, 0, 20), (other_drone, 480, 500)):
        lat, lon = start.at(east, 0)
        report(sender, seen(replace(ground(error_m=error_m), lat=lat, lon=lon, origin_lat=lat, origin_lon=lon)))
    assert Incident.objects.count() == 1


def test_the_far_end_of_a_long_fire_is_still_that_fire(drone, other_drone):
    for step in range(25):
        report(drone, seen(ground(0, 100 * step, error_m=2 if step == 0 else 5)), at_s=step)
    assert Incident.objects.get().lat < ground(0, 1200).lat
    report(other_drone, seen(ground(0, 2500, error_m=5)), at_s=30)
    assert Incident.objects.get().sighting_count == 26
