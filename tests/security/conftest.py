import pytest

from tests.site import Site


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    settings = getattr(request.module, "ENVIRONMENT", {})
    with Site(tmp_path_factory.mktemp("site"), EMBERWATCH_TILE_URL="", **settings).web_alone() as site:
        yield site
