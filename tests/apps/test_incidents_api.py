from django.core.management import call_command

from monitor.accounts.models import User
from monitor.incidents.models import Incident, review_list
from tests.apps.scenes import ground, report, seen


def test_of_two_operators_the_second_is_told_who_was_first(client_of, drone, operator):
    report(drone, seen(ground()))
    path = f"/api/v1/incidents/{Incident.objects.get().id}/claim"
    won = client_of(operator).post(path)
    lost = client_of(User.objects.create(username="relief", role="operator")).post(path)

    assert (won.json()["status"], won.json()["claimed_by"]) == ("claimed", "duty")
    assert (lost.status_code, lost.json()["detail"]) == (409, f"duty was first. {Incident.objects.get()}: Claimed.")


def test_a_weak_sighting_is_escalated_or_dismissed_once(client_of, drone, operator):
    for east in (0, 5000):
        report(drone, seen(ground(east), weak=True))
    client, (real, false) = client_of(operator), review_list().order_by("id")

    assert client.post(f"/api/v1/sightings/{real.id}/escalate").json()["lat"] == real.lat
    assert client.post(f"/api/v1/sightings/{real.id}/dismiss").status_code == 409
    assert client.post(f"/api/v1/sightings/{false.id}/dismiss").status_code == 200
    assert client.get("/api/v1/review").json() == {"items": [], "count": 0}


def test_the_list_is_filtered_paged_and_costs_a_fixed_number_of_queries(
    client_of, drone, operator, django_assert_num_queries
):
    for number in range(6):
        report(drone, seen(ground(1000 * number)), at_s=3600 * number)
    client = client_of(operator)
    newest, *older = Incident.objects.order_by("-id")
    client.post(f"/api/v1/incidents/{newest.id}/claim")

    with django_assert_num_queries(4):
        page = client.get("/api/v1/incidents?status=new&limit=2&offset=1").json()
    assert (page["count"], [item["id"] for item in page["items"]]) == (5, [older[1].id, older[2].id])
    assert client.get("/api/v1/incidents?since=2024-07-01T16:00:00Z").json()["count"] == 2
    for query in ("status=burning", f"offset={10**19}", "until=9999-12-31T23:59:59-12:00"):
        assert client.get(f"/api/v1/incidents?{query}").status_code == 422


def test_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
