import pytest
from django.test import Client

from monitor.history import coverage
from tests.apps.conftest import _database, client_of, drone, operator, other_drone  # noqa: F401


@pytest.fixture(autouse=True)
def _no_remembered_coverage():
    coverage.recent.forget()


@pytest.fixture
def browser_of():
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def duty(browser_of, operator):  # noqa: F811
    return browser_of(operator)
