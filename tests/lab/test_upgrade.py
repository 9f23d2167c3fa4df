import shutil
from importlib import import_module

from django.apps import apps

from inference.lab.lineup import card_in
from inference.serving.package import SHIPPED_PACKAGES
from monitor.ingest.promoted import served_options
from monitor.lab.models import Dataset, Picture, Promotion, Version, lab_path

move_files = import_module("monitor.lab.migrations.0003_files_into_storage").move_files


def test_a_lab_from_before_shared_storage_keeps_its_files_and_its_promotion(admin):
    kept, lost = (
        Version.objects.create(name=role, role=role, card_json={}, created_by=admin, stored_as="the same for all")
        for role in ("rgb-verifier", "rgb-detector")
    )
    for version in (kept, lost):
        Promotion.objects.create(version=version, by=admin)
    shutil.copytree(SHIPPED_PACKAGES / "rgb-verifier", lab_path("models", kept.pk))
    dataset = Dataset.objects.create(name="Ridge", modality="rgb")
    lab_path("datasets", dataset.pk).mkdir(parents=True)
    lab_path("datasets", dataset.pk, "a.jpg").write_bytes(b"picture")

    for _ in range(2):  # as after a run that was cut short
        move_files(apps, None)

    assert [card_in(each) for each in served_options().models_dir.iterdir()] == [
        card_in(SHIPPED_PACKAGES / "rgb-verifier")
    ]
    assert Picture(dataset=Dataset.objects.get(), file="a.jpg").path.read_bytes() == b"picture"
    assert "missing" in lost.promotions.get(undone_at__isnull=False).error
