import json
import re
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.clips import write_clip, write_srt
from tests.shared import sample
from tests.system.console import PASSWORD, row_at


def curl(site, path, **fields):
    form = [part for name, value in {"file": f"@{path}", **fields}.items() for part in ("-F", f"{name}={value}")]
    command = ["curl", "-fsS", "--noproxy", "*", "-H", f"Authorization: Bearer {site.drone}", *form]
    return json.loads(subprocess.check_output([*command, f"{site.url}/api/v1/uploads"]))["id"]


def choose_password(page):
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)


def test_the_printed_link_makes_the_first_admin_once_who_can_enrol_a_drone(site, open_page, fire):
    link = re.search(r"http\S+/setup/\S+", site.log)[0]
    page = open_page(link)
    page.get_by_label("Username").fill("chief")
    choose_password(page)
    page.get_by_role("button").click()
    expect(page.get_by_role("link", name="Admin")).to_be_visible()
    expect(open_page(link).get_by_role("heading")).to_contain_text("has been used")

    page.goto(f"{site.url}/admin/fleet/drone/add/")
    page.get_by_label("Name").fill("Harrier")
    page.get_by_role("button", name="Save", exact=True).click()
    token = page.locator("code").inner_text()
    assert site.result(site.upload(fire, token))["sender"] == "Harrier"


def test_curl_uploads_appear_as_incidents_on_an_open_page(site, console, fires, new_place):
    page = console()
    places = [new_place() for _ in range(4)]
    for path, place in zip(fires[15::10], places, strict=False):
        curl(site, path, **place)

    for place in places:
        number = re.search(r"#(\d+)", row_at(page, place).inner_text())[1]
        expect(page.get_by_role("button", name=f"Incident {number}, new")).to_be_in_viewport()
    row_at(page, places[-1]).click()
    expect(page.locator("#position")).to_contain_text(f"{places[-1]['lat']:.5f}")
    expect(page.locator("#position")).to_contain_text("where the drone was")
    expect(page.locator(".picture .box").first).to_be_visible()
    page.wait_for_function("() => document.querySelector('.picture img')?.naturalWidth > 0")
    expect(page).to_have_title(re.compile("FIRE"))
    assert page.evaluate("window.neverReloaded")


def test_a_claim_is_seen_by_a_new_viewer_who_can_change_nothing(site, console, open_page, fire, new_place):
    operator, viewer, place = console(), open_page(site.add_user("newcomer", "viewer")[1]), new_place()
    choose_password(viewer)
    viewer.get_by_role("button", name="Save and sign in").click()
    expect(viewer.locator("#vitals")).to_contain_text("Live")
    site.upload(fire, **place)
    for page in (viewer, operator):
        row_at(page, place).click()
        expect(page.locator("#position")).to_contain_text(f"{place['lat']:.5f}")
    expect(viewer.get_by_role("button", name=re.compile("Claim|Wildfire|Undo|Mark|Draw"))).to_have_count(0)

    operator.get_by_role("button", name="Claim", exact=True).click()
    expect(viewer.locator("#heading")).to_contain_text("Claimed by operator-")
    operator.get_by_role("button", name="Out", exact=True).click()
    operator.get_by_role("button", name="Close it").click()
    expect(row_at(viewer, place)).to_have_count(0)


def test_a_page_that_was_disconnected_shows_every_alert_when_it_returns(site, console, fire, new_place):
    page, places = console(), [new_place() for _ in range(3)]
    page.context.set_offline(True)
    expect(page.locator("#banners")).to_contain_text("No connection")
    for place in places:
        assert site.result(site.upload(fire, **place))["alert"]
    expect(row_at(page, places[0])).to_have_count(0)

    page.context.set_offline(False)
    for place in places:
        expect(row_at(page, place)).to_have_count(1)
    expect(page.locator("#banners")).to_be_empty()
    assert page.evaluate("window.neverReloaded")


def test_each_dropped_file_gets_its_own_honest_answer(site, console, fire):
    page, whole = console(), fire.read_bytes()
    files = {
        "fire.jpg": (whole, "Alert"),
        "meadow.jpg": (sample("field/no_fire/aerial-clear_021.jpg").read_bytes(), "Nothing found"),
        "<b>cut.jpg": (whole[: len(whole) // 2], "Not analysed.*truncated"),
        "notes.jpg": (b"not a picture at all", "Not analysed.*not a picture"),
    }
    dropped = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [[name, list(content)] for name, (content, _) in files.items()],
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})

    for name, (_, answer) in files.items():
        expect(page.locator("#sent li", has_text=name)).to_contain_text(re.compile(answer))
    failure = page.locator("#failures li", has_text="<b>cut.jpg")
    expect(failure).to_contain_text("truncated")
    failure.get_by_role("button", name="Dismiss").click()
    expect(failure).to_have_count(0)


def test_a_card_is_imported_as_a_silent_archive_and_every_file_is_accounted_for(site, console, fire, tmp_path):
    (folder := tmp_path / "card" / "DCIM").mkdir(parents=True)
    burning = np.asarray(Image.open(fire).resize((320, 240)))
    write_srt(folder / "v.SRT", 2)
    clip = write_clip(folder / "v.MP4", 2, lambda _: burning).read_bytes()
    (folder / "v.MP4").write_bytes(clip + (17_000_008).to_bytes(4) + b"free" + bytes(17_000_000))  # goes by tus
    write_clip(folder / "night.MP4", 1, lambda _: np.zeros_like(burning))
    meadow = sample("field/no_fire/aerial-clear_021.jpg").read_bytes()
    for name, content in {"a.JPG": meadow, "b.JPG": meadow, "v.LRF": b"x", "<i>c.JPG": b"not a picture"}.items():
        (folder / name).write_bytes(content)
    page = console()
    title = page.title()

    page.locator("input[webkitdirectory]").set_input_files(folder.parent)
    page.get_by_label("An archive").check()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="Every file").click()

    outcomes = {"a.JPG": "No positionNothing found", "b.JPG": "Duplicate", "v.LRF": "Skipped", "v.SRT": "Telemetry"}
    expect(dark := page.locator("#account tr", has_text="night.MP4")).to_contain_text("Could not see")
    expect(dark).not_to_contain_text("Nothing found")
    for name, outcome in (outcomes | {"v.MP4": "AnalysedAlert", "<i>c.JPG": "Unreadable.*not a picture"}).items():
        expect(page.locator("#account tr", has_text=name)).to_contain_text(re.compile(outcome))
    page.get_by_role("button", name="Close", exact=True).click()
    page.locator("#incidents li", has_text="Archive").first.click()
    assert page.title() == title
    page.get_by_role("button", name="Play from 0:0").click()
    page.wait_for_function("() => document.querySelector('video')?.videoWidth === 320")


@pytest.mark.heavy
def test_a_stalled_worker_and_a_lost_login_each_raise_a_banner(site, console):
    page, worker = console(), site.child("worker")
    worker.suspend()
    try:
        expect(page.locator("#banners")).to_contain_text("No worker is running")
    finally:
        worker.resume()
    expect(page.locator("#banners")).to_be_empty()

    page.context.clear_cookies()
    expect(page.locator("#banners")).to_contain_text("signed out")
