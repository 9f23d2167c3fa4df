import pytest

from monitor.fleet.models import Drone


@pytest.fixture
def real(db):
    return Drone.objects.create(name="Kestrel")


@pytest.fixture
def simulated(db):
    return Drone.objects.create(name="Exercise 1", is_exercise=True)
