"""Datasets through the lab's pages, and `emberwatch train`."""

import re
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

from monitor.bench.client import Client
from monitor.bench.errors import BenchError, expect
from monitor.bench.inputs.datasets import yolo_archive
from monitor.bench.rig import Rig
from monitor.bench.site import wait_for
from monitor.bench.stopwatch import Row, once
from monitor.lab.management.train_extra import require_train_extra

RECIPE = """
extends = "rgb-detector"
name = "bench"
start_from = "rgb-detector"
datasets = ["drawn"]
mix = {}
epochs = 1
"""


def dataset(rig: Rig) -> Iterator[Row]:
    client, archive = rig.client, yolo_archive(count := rig.size(30))
    with once(count) as importing:
        page = _imported(client, archive)
    with once(count) as exporting:
        exported = ZipFile(BytesIO(client.request("GET", f"{page}yolo").content))
    labels = [exported.read(name) for name in exported.namelist() if name.startswith("labels/")]
    expect("Pictures, and those with a box", (len(labels), sum(map(bool, labels))), (count, (count + 1) // 2))
    yield Row("Importing a YOLO archive", "pictures", importing)
    yield Row("Exporting it", "pictures", exporting)


def training(rig: Rig) -> Iterator[Row]:
    require_train_extra()
    folder, count = rig.new_folder(), rig.size(16)
    ZipFile(BytesIO(yolo_archive(count))).extractall(folder / "drawn")
    (recipe := folder / "bench.toml").write_text(RECIPE)
    with once(count) as timing:
        printed = rig.site.run("train", recipe, "--data", folder, "--runs", folder, "--threads", 1)
    expect("It trains, and keeps a checkpoint", "Trained bench" in printed and any((folder / "bench").glob("*.pt")))
    yield Row("An epoch of the detector, one thread", "pictures", timing)


def _imported(client: Client, archive: bytes) -> str:
    """Gives the dataset's page."""
    job = client.submit("/lab/datasets/import", {"modality": "rgb"}, file=("drawn.zip", archive))

    def result() -> re.Match[str] | None:
        page = client.request("GET", job).text
        if stopped := re.search(r'class="note bad">([^<]*)|Needs an answer', page):
            raise BenchError(f"The import stopped: {stopped[1] or stopped[0]}")
        return re.search(r'href="([^"]+)" data-result', page)

    return wait_for(result, "the import")[1]
