"""What the browser tests of the console share."""

from axe_playwright_python.sync_playwright import Axe

PASSWORD = "a long walk in the hills"


def row_at(page, place):
    return page.locator("#incidents li", has_text=f"{place['lat']:.5f}, {place['lon']:.5f}")


def serious_faults(page):
    """By axe-core, in both themes."""
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        found += [(scheme, each["id"], node["html"]) for each in serious for node in each["nodes"]]
    return found
