import itertools
from collections import Counter
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.people import enrolled
from tests.servers import server_urls
from tests.shared import sample
from tests.site import PATIENCE_S, Site
from tests.system import chromium

expect.set_options(timeout=PATIENCE_S * 1000)

SETTINGS = {"EMBERWATCH_ANALYSERS": "1", "EMBERWATCH_MAX_STILL_MB": "8"}


@pytest.fixture(scope="module", params=["embedded", pytest.param("postgresql+redis", marks=pytest.mark.heavy)])
def site(request, tmp_path_factory):
    settings = SETTINGS | getattr(request.module, "ENVIRONMENT", {})
    with ExitStack() as stack:
        urls = {} if request.param == "embedded" else stack.enter_context(server_urls())
        yield stack.enter_context(Site(tmp_path_factory.mktemp("site"), **settings, **urls).running())


@pytest.fixture(scope="session")
def fires():
    return sorted(sample("field/fire").glob("aerial-fire_*.jpg"))


@pytest.fixture(scope="session")
def fire():
    """Flames that fill the frame, which no model worth shipping misses."""
    return sample("field/fire/aerial-fire_018.jpg")


@pytest.fixture(scope="session")
def new_place():
    """Each call gives a position kilometres from all earlier ones."""
    steps = itertools.count()
    return lambda: {"lat": round(39.2 + 0.03 * next(steps), 5), "lon": -8.4}


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as browser:
        yield browser


@pytest.fixture(scope="module")
def staff(site):
    return enrolled(site, "viewer-1", "operator-1", "operator-2", "admin-1")


@pytest.fixture
def console(site, staff, open_page):
    """Each call in a test opens it as another person."""
    opened = Counter()

    def signed_in(role="operator", path="/"):
        opened[role] += 1
        page = open_page(site.url + path, staff[f"{role}-{opened[role]}"].session)
        expect(page.locator("#vitals")).to_contain_text("Live")
        page.evaluate("window.neverReloaded = true")
        return page

    return signed_in


@pytest.fixture
def open_page(browser):
    """A script error fails the test."""
    contexts, errors = [], []

    def open_page(url, session=None):
        contexts.append((page := chromium.new_page(browser)).context)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        if session:
            chromium.sign_in(page, session)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
