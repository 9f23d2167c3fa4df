import pytest
from django.test import Client

from monitor.accounts.models import Token, User
from monitor.fleet.models import Drone


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def drone():
    return Drone.objects.create(name="Kestrel")


@pytest.fixture
def other_drone():
    return Drone.objects.create(name="Osprey")


@pytest.fixture
def operator():
    return User.objects.create(username="duty", role="operator")


@pytest.fixture
def client_of():
    return lambda owner: Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {Token.issue(owner)}"})
