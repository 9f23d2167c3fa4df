"""An admin's whole round in the lab, with real pictures and models, while a drone keeps sending fires."""

import hashlib
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from inference.serving.package import CARD_FILE, MODEL_FILE
from tests.lab.files import package, zipped
from tests.shared import sample
from tests.site import PATIENCE_S
from tests.system.console import embedded_only, serious_faults

ENVIRONMENT = {"EMBERWATCH_ANALYSERS": "2"}
JOB_MS = 10_000 * PATIENCE_S  # a job gets only the processor time that nothing else wants
FALSE_ALARMS = ["sunrise_0275.jpg", "deepfire_1019.jpg", "deepfire_1085.jpg"]
_serial = itertools.count()


def analysed(site, path):
    """The same picture in new bytes, so that it is analysed again."""
    return site.result(site.upload(path.read_bytes() + b"%d" % next(_serial)))


@pytest.fixture
def lab(console):
    page = console("admin")
    page.get_by_role("link", name="Lab").click()
    return page


@pytest.fixture
def patrol(site, fire):
    """Sends a fire every few seconds, and afterwards checks that the same worker alerted on each."""
    landed, worker, results = threading.Event(), site.child("worker"), [analysed(site, fire)]

    def fly():
        while not landed.wait(2):
            results.append(analysed(site, fire))

    with ThreadPoolExecutor() as pool:
        flight = pool.submit(fly)
        yield results
        landed.set()
        flight.result()
    assert {(each["status"], each["alert"]) for each in results} == {("done", True)}
    assert site.child("worker") == worker


def look_over(page):
    assert serious_faults(page) == []


def go(page, tab):
    page.get_by_role("navigation", name="Lab").get_by_role("link", name=tab).click()


def press(page, name):
    page.get_by_role("main").get_by_role("button", name=name, exact=True).click()


def send(page, label, name, files, button):
    page.get_by_label(label, exact=True).set_input_files({"name": name, "mimeType": "", "buffer": zipped(files)})
    press(page, button)


def archive():
    scenes = sample("scenes/train")
    files = {f"train/glare/{name}": (scenes / "no_fire" / name).read_bytes() for name in FALSE_ALARMS}
    files["train/fire/cut.jpg"] = b"not a picture"
    for split, count in (("train", 24), ("val", 2), ("test", 6)):
        for kind in ("fire", "no_fire"):
            paths = sorted(sample(f"scenes/{split}/{kind}").iterdir())[: count if kind == "fire" else 4]
            files |= {f"{split}/{kind}/{path.name}": path.read_bytes() for path in paths}
    return files


def import_dataset(page):
    go(page, "Datasets")
    send(page, "Archive", "Ridge.zip", archive(), "Import")
    page.get_by_label("glare").select_option("Harmless", timeout=JOB_MS)
    look_over(page)
    press(page, "Go on")
    expect(page.locator("#report")).to_contain_text("Left out: cannot be read", timeout=JOB_MS)


def draw_a_box(page):
    page.get_by_role("link", name="Fire, no boxes").click()
    page.locator(".shot").first.click()
    expect(page.locator("#canvas[style*=ratio]")).to_be_visible()
    expect(page.locator("#unclaimed")).to_contain_text("unclaimed")  # its banner moves the picture
    editor, canvas = page.url, page.locator("#canvas").bounding_box()

    def drag(*points):
        for (x, y), act in zip(points, (page.mouse.down, page.mouse.up), strict=True):
            page.mouse.move(canvas["x"] + x * canvas["width"], canvas["y"] + y * canvas["height"])
            act()

    drag((0.5, 0.5), (0.2, 0.1))
    drag((0.3, 0.3), (0.4, 0.3))
    drag((0.6, 0.5), (0.7, 0.6))
    look_over(page)
    press(page, "Save and next")
    expect(page.get_by_role("main")).to_contain_text("Saved")
    page.goto(editor)
    ((kind, *edges),) = json.loads(page.locator("#labels").text_content())
    assert (kind, edges) == ("fire", pytest.approx([0.3, 0.1, 0.7, 0.6], abs=0.01))
    page.get_by_role("link", name="Ridge").click()
    look_over(page)


def add_a_frame(page):
    go(page, "Datasets")
    look_over(page)
    page.get_by_label("Dataset name").fill("Ours")
    press(page, "Build")
    page.get_by_role("link", name="Add a missed fire").click(timeout=JOB_MS)
    look_over(page)
    page.locator(".shot").first.click()
    press(page, "Add a box")
    press(page, "Save")
    expect(page.get_by_role("link", name="Fire, boxed 1")).to_be_visible()
    go(page, "Jobs")
    look_over(page)


def wait_until_served(page, name):
    expect(page.locator("#served")).to_contain_text(name)
    expect(page.locator("#served")).to_contain_text("Loaded by the worker")


@pytest.mark.heavy
@embedded_only
def test_import_train_compare_shadow_promote_and_roll_back(site, lab, patrol):
    glare = sample(f"scenes/train/no_fire/{FALSE_ALARMS[0]}")
    import_dataset(lab)
    draw_a_box(lab)

    go(lab, "Train")
    lab.get_by_label("Name of the new model").fill("Ridge refit")
    expect(lab.locator("#estimate")).to_contain_text("About")
    look_over(lab)
    press(lab, "Start training")
    expect(lab.get_by_role("heading", level=1)).to_contain_text("Running")
    press(lab, "Cancel")
    press(lab, "Resume")
    expect(lab.get_by_role("heading", level=1)).to_contain_text("Running")
    site.child("trainer").kill()
    before = len(patrol)
    expect(lab.locator(".chart")).to_be_visible(timeout=JOB_MS)
    assert len(patrol) > before
    expect(comparison := lab.get_by_role("link", name="See the comparison")).to_be_visible(timeout=JOB_MS)
    look_over(lab)
    comparison.click()
    expect(lab.locator("#measures")).to_contain_text("Fires that alert (recall)", timeout=JOB_MS)

    press(lab, "Run in shadow")
    expect(lab.locator("#seen")).not_to_have_text("0", timeout=JOB_MS)
    assert analysed(site, glare)["alert"]
    expect(lab.locator(".gallery li")).to_have_count(1, timeout=JOB_MS)
    look_over(lab)

    lab.get_by_role("link", name="Ridge refit").click()
    look_over(lab)
    press(lab, "Promote")
    wait_until_served(lab, "Ridge refit")
    assert not analysed(site, glare)["alert"]
    look_over(lab)

    press(lab, "Roll back")
    wait_until_served(lab, "rgb-verifier")
    assert analysed(site, glare)["alert"]

    # A model that alerts on nothing: the comparison shows what it misses, and it is not promoted by a click.
    send(lab, "Model file", "Deaf.zip", package("rgb-verifier", alert_normal=1), "Upload and check")
    lab.get_by_role("button", name="Compare with rgb-verifier").click(timeout=JOB_MS)
    expect(lab.get_by_role("main")).to_contain_text("Its recall is lower", timeout=JOB_MS)
    expect(lab.get_by_role("heading", name="Fires it newly misses: 6")).to_be_visible()
    look_over(lab)
    press(lab, "Promote")
    expect(lab.locator("input[name=accepted]:invalid")).to_be_focused()

    # Its file is then spoilt in a way that only loading it shows.
    folder = max((site.folder / "data/media/lab/models").iterdir(), key=lambda each: each.stat().st_mtime)
    card = json.loads((folder / CARD_FILE).read_text()) | {"sha256": hashlib.sha256(b"spoilt").hexdigest()}
    (folder / CARD_FILE).write_text(json.dumps(card))
    (folder / MODEL_FILE).write_bytes(b"spoilt")
    lab.get_by_label("I accept").check()
    press(lab, "Promote")
    expect(lab.locator("#served")).to_contain_text("Deaf failed to load, so its promotion was undone")
    wait_until_served(lab, "rgb-verifier")

    add_a_frame(lab)
