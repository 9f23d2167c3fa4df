import random
from dataclasses import replace

import pytest
from shapely.geometry import shape

from inference.geo.earth import Place
from inference.geo.plane import to_metres
from inference.geo.spots import Patch, outline_of
from monitor.incidents import actions, extent, rearranging
from monitor.incidents.models import Incident
from monitor.incidents.outlines import metres_outside, redrawn
from tests.apps.scenes import ORIGIN, ground, report, seen

PLACES = [ORIGIN, Place(-16.8, 179.999), Place(69, 27)]


@pytest.mark.parametrize("origin", PLACES)
def test_an_outline_that_is_redrawn_in_pieces_is_the_one_drawn_whole(origin):
    chance, spots, outline = random.Random(0), [], None
    for step in range(90):
        spot = Patch(*origin.at(chance.uniform(-150, 150), chance.uniform(-150, 150)), 10, chance.uniform(0, 15))
        changed = [spot]
        if step % 3 == 2:  # one moves away, which may part those that it joined
            changed.append(spots.pop(chance.randrange(len(spots))))
        outline = redrawn(outline, spots := [*spots, spot], changed)
        pieces, whole = (to_metres(each, origin) for each in (shape(outline), outline_of(spots)))
        assert len(pieces.geoms) == len(whole.geoms)
        assert pieces.symmetric_difference(whole).buffer(-0.4).is_empty


def test_a_far_part_is_not_drawn_again():
    near, far = Patch(*ORIGIN, 10, 5), Patch(*ORIGIN.at(100, 0), 10, 5)
    outline = redrawn(redrawn(None, [far], [far]), [far, near], [near])
    grown = replace(near, radius_m=9)
    assert redrawn(outline, [far, grown], [near, grown])["coordinates"][0] is outline["coordinates"][0]


@pytest.mark.parametrize("origin", PLACES)
def test_the_distance_from_an_outline(origin):
    spot = Patch(*origin, 10, 20)
    assert metres_outside(redrawn(None, [spot], [spot]), *origin.at(1200, -1600)) == pytest.approx(1980, abs=1.5)


def test_a_merge_keeps_a_hotspot_that_few_of_many_sightings_show(drone, operator, monkeypatch):
    monkeypatch.setattr(extent, "MOST_REPLAYED", 4)
    for step, east in enumerate([0, 90, *[0] * 8, 2000]):
        report(drone, seen(ground(east, error_m=8), "heat", radius_m=2), at_s=step)
    incident, other = Incident.objects.order_by("id")
    actions.claim(incident, operator)
    rearranging.merge(incident, other, operator)
    assert [round(ORIGIN.offset_to(each["lat"], each["lon"])[0]) for each in incident.hotspots] == [0, 90, 2000]
