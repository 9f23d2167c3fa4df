import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from monitor.accounts.models import User
from monitor.maps.models import ElevationModel, terrain_paths
from tests.apps.scenes import jpeg
from tests.shared import sample


@pytest.fixture
def add(client):
    client.force_login(User.objects.create(username="chief", role="admin"))
    return lambda content: client.post(
        "/admin/maps/elevationmodel/add/", {"file": SimpleUploadedFile("hills.tif", content)}, follow=True
    )


def test_an_admin_adds_an_elevation_model_for_the_workers(add):
    content = sample("drone/geolocation/skydio2_catalina_dem.tif").read_bytes()
    listing = add(content)

    model = ElevationModel.objects.get()
    assert model.south < 32.517 < model.north
    assert f"{model.cell_m:.1f} m" in listing.text
    assert [path.read_bytes() for path in terrain_paths()] == [content]


def test_a_picture_is_refused_as_terrain(add):
    assert "hills.tif: it is not a GeoTIFF" in add(jpeg()).text
    assert terrain_paths() == ()
