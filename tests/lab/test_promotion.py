import html
import shutil

import pytest
from django.test import Client
from django.urls import reverse

from inference.lab.comparison import Judged, measures
from inference.serving.package import MODEL_FILE, PackageError, installed_packages
from monitor.accounts.models import User
from monitor.ingest import health
from monitor.ingest.configuration import pipeline_options
from monitor.ingest.models import WorkerReport
from monitor.ingest.promoted import current_lineup
from monitor.ingest.worker import Worker
from monitor.lab import serving, urls
from monitor.lab.models import Comparison, Promotion, Version
from monitor.lab.promoting import concern
from tests.apps.scenes import queued


def suspect_threshold():
    """Of the detector that a worker would load now."""
    return installed_packages(pipeline_options().models_dir)["rgb", "detect"].card.thresholds["suspect"]


def compared(version, *verdicts, has_fire=True):
    judged = [(has_fire, f"scene {index}", *pair.split()) for index, pair in enumerate(verdicts)]
    return Comparison.objects.create(
        version=version,
        against=serving.fingerprint(),
        picture_ids=[0] * len(judged),
        verdicts=judged,
        **dict.fromkeys(["seen_before", "serving_ms", "candidate_ms"], 0),
    )


@pytest.fixture
def promote(client):
    def promote(version, accepted=None):
        confirmation = {"accepted": concern(version) if accepted is None else accepted}
        return html.unescape(client.post(f"/lab/models/{version.id}/promote", confirmation, follow=True).text)

    return promote


def worker_says(**report):
    health.beat("worker")
    WorkerReport("worker", current_lineup().name, **report).save()


@pytest.mark.parametrize("role", ["", "viewer", "operator"])
def test_only_admins_reach_any_route(db, role):
    client = Client()
    if role:
        client.force_login(User.objects.create(username="someone", role=role))
    for route in urls.urlpatterns:
        path = reverse(f"lab:{route.name}", args=[1] * len(route.pattern.converters))
        assert {client.get(path).status_code, client.post(path).status_code} == {403 if role else 302}, path


def test_rollbacks_undo_promotions_one_at_a_time_down_to_the_shipped_model(candidate, promote, client):
    shipped = suspect_threshold()
    promote(candidate(suspect=0.11))
    promote(candidate(suspect=0.12))
    assert suspect_threshold() == 0.12
    first, second = Promotion.objects.order_by("id")
    for promotion, expected in ((first, 0.12), (second, 0.11), (second, 0.11), (first, shipped)):
        client.post(f"/lab/promotions/{promotion.id}/roll-back")
        assert suspect_threshold() == expected


@pytest.mark.parametrize(
    ("verdicts", "has_fire", "warning"),
    [
        (["alert alert", "alert review"], True, "Of 2 held-out fires in , 1 alert with it, and 2 do now"),
        (["alert alert", "review clear"], True, "1 alert or go to review with it, and 2 do now"),
        (["alert clear"], False, "Its recall is unknown"),
    ],
)
def test_lower_or_unknown_recall_needs_a_confirmation(candidate, promote, verdicts, has_fire, warning):
    version = candidate()
    earlier = concern(version) if has_fire else "yes"
    compared(version, *verdicts, has_fire=has_fire)
    assert warning in promote(version, accepted="")
    assert warning in promote(version, accepted=earlier)
    assert not Promotion.objects.exists()
    promote(version)
    assert warning in Promotion.objects.get().accepted


def test_a_comparison_clears_a_model_only_while_the_same_ones_are_served(candidate, promote, settings, client):
    version = candidate()
    comparison = compared(version, "alert alert", "review alert")
    assert concern(version) == ""
    settings.SENSITIVITY = "high"
    assert "unknown" in concern(version)
    settings.SENSITIVITY = "normal"
    promote(candidate("rgb-classifier", suspect=0.3))
    assert "unknown" in concern(version)
    assert "have changed since" in client.get(comparison.get_absolute_url()).text


def test_a_good_comparison_does_not_outweigh_a_bad_one(candidate):
    compared(version := candidate(), "alert clear")
    compared(version, "alert alert")
    assert "lower" in concern(version)


def test_a_package_that_was_damaged_on_disk_is_not_promoted(candidate, promote):
    ((version := candidate()).folder / MODEL_FILE).write_bytes(b"cut")
    assert "is damaged" in promote(version)
    assert pipeline_options().models_dir is None


def test_a_worker_that_starts_on_damaged_models_analyses_with_the_shipped(candidate, promote, drone, settings):
    settings.ANALYSERS = 1
    promote(version := candidate())
    (version.folder / MODEL_FILE).write_bytes(b"cut")
    upload, worker = queued(drone), Worker()
    try:
        for _ in range(2):
            worker.drain()
    finally:
        worker.stop_analysers()
    assert upload.frames.count() == 1


def test_a_lineup_that_has_lost_one_package_is_not_served_as_if_it_were_whole(candidate, promote):
    promote(candidate("rgb-classifier"))
    promote(lost := candidate())
    lineup = pipeline_options().models_dir
    shutil.rmtree(lost.folder)
    with pytest.raises(PackageError, match=f"{lost.folder.name} is missing"):
        installed_packages(lineup)


def test_nothing_is_promoted_over_the_models_setting(candidate, promote, settings):
    settings.MODELS_DIR = str((version := candidate()).folder.parent)
    assert "Unset it to promote" in promote(version)


def test_a_failure_to_load_undoes_only_a_promotion_that_has_never_served(candidate, promote, client):
    promote(candidate(suspect=0.11))
    worker_says(is_served=True)
    serving.settle()
    worker_says(is_served=False, error="it died")
    serving.settle()
    assert "goes on with other models. it died" in client.get("/lab/").text

    promote(candidate(suspect=0.12))
    serving.settle()
    assert suspect_threshold() == 0.12
    worker_says(is_served=False, error="it is corrupt")
    serving.settle()
    assert suspect_threshold() == 0.11


def test_a_model_that_has_been_promoted_cannot_be_deleted(candidate, promote, client):
    promote(kept := candidate())
    for version in (kept, dropped := candidate()):
        client.post(f"/lab/models/{version.id}/delete")
    assert (list(Version.objects.all()), kept.folder.exists(), dropped.folder.exists()) == ([kept], True, False)


def test_the_interval_of_a_change_is_wider_for_few_flights_than_for_many_scenes():
    def interval(pictures_in_a_scene):
        verdicts = ["clear"] * 25 + ["alert"] * 75
        judged = [Judged(True, str(n // pictures_in_a_scene), "alert", each) for n, each in enumerate(verdicts)]
        assert measures(judged)[0].change == -25
        return measures(judged)[0].change_interval

    assert interval(1) == pytest.approx((-33.5, -16.5), abs=1)
    assert interval(25) == (-75, 0)
    assert interval(100) is None
