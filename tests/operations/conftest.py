from tests.apps.conftest import client_of, drone, operator  # noqa: F401
