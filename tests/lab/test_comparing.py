"""Which pictures a comparison leaves out."""

import io

import pytest
from PIL import Image, ImageOps

from inference.lab.comparing import compare
from inference.lab.errors import LabError
from inference.lab.examples import Example
from inference.lab.orders import Compare, silently
from inference.media.frame import Modality
from inference.options import PipelineOptions
from inference.serving.package import SHIPPED_PACKAGES
from monitor.lab.models import Picture
from tests.shared import sample


def test_a_picture_with_temperatures_says_nothing_about_a_model():
    def compared(*names):
        examples = [Example(sample(name), Modality.THERMAL, True) for name in names]
        return compare(Compare(examples, PipelineOptions(), SHIPPED_PACKAGES / "thermal-classifier"), silently)

    radiometric, palette = "drone/thermal/dji_xt2_flir_rjpeg.jpg", "thermal/images/train/hituav_0001.jpg"
    assert [each is None for each in compared(radiometric, palette).pictures] == [True, False]
    with pytest.raises(LabError, match="has temperatures"):
        compared(radiometric)


def shrunk_and_mirrored(path):
    ImageOps.mirror(ImageOps.scale(Image.open(path), 0.6)).save(copy := io.BytesIO(), "JPEG", quality=60)
    return copy.getvalue()


def test_a_near_copy_of_what_was_learnt_from_another_dataset_is_not_judged(send, work_here, candidate, client):
    learnt, *others = sorted(sample("scenes/train/fire").iterdir())[:400:100]
    send("datasets/import", "first.zip", {"fire/original.jpg": learnt.read_bytes()})
    first = work_here().datasets.get()
    files = {f"fire/{each.name}": each.read_bytes() for each in others} | {"fire/copy.jpg": shrunk_and_mirrored(learnt)}
    send("datasets/import", "second.zip", files)
    second = work_here().datasets.get()
    Picture.objects.filter(dataset=second).update(split="test")
    version = candidate()
    version.learnt = [Picture.objects.get(dataset=first).path.stem]
    version.save()

    client.post(f"/lab/models/{version.id}/compare", {"datasets": [second.id]})
    comparison = work_here().comparison
    judged = Picture.objects.filter(id__in=comparison.picture_ids)
    assert ({each.name for each in judged}, comparison.seen_before) == (files.keys() - {"fire/copy.jpg"}, 1)
