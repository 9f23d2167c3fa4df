"""What the browser tests of the console share."""

import pytest
from axe_playwright_python.sync_playwright import Axe

PASSWORD = "a long walk in the hills"

embedded_only = pytest.mark.parametrize("site", ["embedded"], indirect=True)


def row_at(page, place):
    return page.locator("#incidents li", has_text=f"{place['lat']:.5f}, {place['lon']:.5f}")


def serious_faults(page, schemes=("light", "dark")):
    """By axe-core."""
    found = []
    for scheme in schemes:
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        found += [(scheme, each["id"], node["html"]) for each in serious for node in each["nodes"]]
    return found
