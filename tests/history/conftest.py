import pytest

from monitor.history import coverage
from tests.apps.conftest import _database  # noqa: F401


@pytest.fixture(autouse=True)
def _no_remembered_coverage():
    coverage.recent.forget()


@pytest.fixture
def duty(browser_of, operator):
    return browser_of(operator)
