from datetime import timedelta

import pytest
from django.utils import timezone

from monitor.accounts.models import User
from monitor.streams.models import Stream


@pytest.mark.parametrize(
    ("address", "is_saved"), [("rtsp://127.0.0.1/main", True), ("file:///a.mp4", False), ("http://127.0.0.1/a", False)]
)
def test_an_admin_can_give_only_a_stream_address(client, drone, address, is_saved):
    client.force_login(User.objects.create(username="chief", role="admin"))
    page = client.post("/admin/streams/stream/add/", {"drone": drone.id, "address": address, "delay_s": 0.5})
    assert (Stream.objects.exists(), "must start with rtsp" in page.text) == (is_saved, not is_saved)


def test_a_stream_whose_reader_has_died_does_not_stay_live(drone, operator, client_of):
    a_minute_ago = timezone.now() - timedelta(minutes=1)
    Stream.objects.create(drone=drone, address="rtsp://127.0.0.1/main", reported_state="live", reported_at=a_minute_ago)
    (stream,) = client_of(operator).get("/api/v1/status").json()["streams"]
    assert stream == {"drone_id": drone.id, "state": "down", "reason": "Nothing is reading it."}
