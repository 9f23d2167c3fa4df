import pytest
from django.test import Client

from monitor.accounts.models import Token, User
from monitor.fleet.models import Drone


def pytest_make_parametrize_id(val, argname):
    """Made-up files hold the time of day, and every runner must arrive at the same names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture
def drone(db):
    return Drone.objects.create(name="Kestrel")


@pytest.fixture
def other_drone(db):
    return Drone.objects.create(name="Osprey")


@pytest.fixture
def operator(db):
    return User.objects.create(username="duty", role="operator")


@pytest.fixture
def client_of(db):
    """Calls the API with that user's or drone's token."""
    return lambda owner: Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {Token.issue(owner)}"})


@pytest.fixture
def browser_of(db):
    def signed_in(user):
        (client := Client()).force_login(user)
        return client

    return signed_in


@pytest.fixture
def chief(browser_of):
    """An admin's browser."""
    return browser_of(User.objects.create(username="chief", role="admin"))
