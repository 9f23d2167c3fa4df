import threading

import pytest

from inference.lab.child import perform
from inference.serving.package import TRAINED_FILE
from monitor.lab import promoting
from monitor.lab.estimates import estimate
from monitor.lab.models import Dataset, Job, Picture, Role, Version
from monitor.lab.trainer import running
from monitor.system.storage import storage
from tests.lab.files import toy_dataset
from tests.shared import unavailable


@pytest.fixture
def dataset(send, work_here):
    send("datasets/import", "toy.zip", toy_dataset())
    return work_here().datasets.get()


def tuning(dataset, **changes):
    return {"kind": "fine-tune", "datasets": [dataset.id], "role": "rgb-classify", "epochs": 3, **changes}


def test_fine_tuning_is_cancelled_resumed_and_exported(dataset, client, work_here, monkeypatch):
    client.post("/lab/train/start", tuning(dataset))
    job, epochs = Job.objects.latest("id"), []

    def cancelling_after_an_epoch(order, scratch, pulse):
        def watch(step):
            if step.losses:
                epochs.append(step.epoch)
                if epochs == [1, 2]:
                    client.post(f"/lab/jobs/{job.id}/cancel")
            pulse(step)

        return perform(order, watch)

    monkeypatch.setattr(running, "perform_apart", cancelling_after_an_epoch)
    assert (work_here().status, Version.objects.count()) == ("cancelled", 0)
    assert client.get(job.get_absolute_url()).text.count("<circle") == 2

    client.post(f"/lab/jobs/{job.id}/resume")
    job = work_here()
    assert (job.status, job.error, epochs, len(job.curves)) == ("done", "", [1, 2, 2, 3], 3)
    assert (job.version.card.precision, job.folder.exists()) == ("int8", False)
    assert Job.objects.get(status="queued", kind="compare").version == job.version


@pytest.mark.heavy
@pytest.mark.parametrize("role", Role.values)
def test_each_model_is_fine_tuned_and_compared_on_what_it_has_not_learnt(send, client, work_here, role):
    send("datasets/import", "toy.zip", toy_dataset(), modality=Role(role).modality)
    dataset = work_here().datasets.get()
    client.post("/lab/train/start", tuning(dataset, role=role, epochs=1))
    job = work_here()
    if "Its backbone cannot be had" in job.error:
        unavailable("the pretrained backbone")
    assert (job.error, job.version and job.version.role) == ("", role)

    comparison = work_here().comparison
    assert comparison.picture_ids == list(Picture.objects.filter(split="test").values_list("id", flat=True))
    assert "Fires that alert" in client.get(comparison.get_absolute_url()).text

    # The same pictures again, now all for testing: only those that it has not learnt from count.
    Picture.objects.update(split="test", scene="another")
    client.post(f"/lab/models/{job.version_id}/compare", {"datasets": [dataset.id]})
    again = work_here().comparison
    assert (again.picture_ids, again.seen_before) == (comparison.picture_ids, 24 - len(comparison.picture_ids))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"kind": "refit"}, "A refit needs 20 pictures of fire"),
        ({"role": "thermal-detect"}, "all be of visible light, or all thermal"),
        ({"epochs": 0}, "Epochs"),
        ({"datasets": []}, "Choose a dataset"),
    ],
)
def test_training_that_cannot_work_is_refused_before_it_is_queued(dataset, client, changes, reason):
    assert reason in client.get("/lab/train/estimate", tuning(dataset, **changes)).text
    assert reason in client.post("/lab/train/start", tuning(dataset, **changes), follow=True).text
    assert not Job.objects.filter(status="queued").exists()


def test_a_detector_needs_boxes_and_a_model_needs_weights_to_train_from(dataset, client, candidate, admin):
    Picture.objects.update(labels=[], is_boxed=False)
    assert "a detector needs boxes" in client.get("/lab/train/estimate", tuning(dataset, role="rgb-detect")).text
    assert "About" in client.get("/lab/train/estimate", tuning(dataset)).text
    version = candidate("rgb-classifier")
    version.files.remove(f"{version.stored_as}/{TRAINED_FILE}")
    version.save()
    promoting.promote(version, admin, promoting.concern(version))
    assert "without weights to train from" in client.get("/lab/train/estimate", tuning(dataset)).text


def test_an_estimate_takes_this_machines_pace_from_its_last_job(admin):
    usual = estimate("fine-tune", "rgb-detect", 500, 10)
    Job.objects.create(kind="fine-tune", role="rgb-detect", status="done", nominal_s=10, spent_s=30, created_by=admin)
    assert estimate("fine-tune", "rgb-detect", 500, 10).seconds == 3 * usual.seconds


def test_a_job_goes_back_to_the_queue_when_the_trainer_stops(send):
    send("datasets/import", "toy.zip", toy_dataset(2))
    (stopping := threading.Event()).set()
    running.run(job := Job.objects.get(), stopping)
    assert (Job.objects.get().status, storage.exists(job.upload.name), Dataset.objects.count()) == ("queued", True, 0)


def test_a_dataset_is_not_deleted_from_under_a_job(dataset, client):
    client.post("/lab/train/start", tuning(dataset))
    assert "is in use" in client.post(f"/lab/datasets/{dataset.id}/delete", follow=True).text
    client.post(f"/lab/jobs/{Job.objects.latest('id').id}/cancel")
    client.post(f"/lab/datasets/{dataset.id}/delete")
    assert (Picture.objects.count(), storage.exists(dataset.stored_as)) == (0, False)
