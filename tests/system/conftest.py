import itertools
import uuid
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.servers import server_urls
from tests.shared import sample
from tests.site import PATIENCE_S, Site
from tests.system import chromium
from tests.system.console import PASSWORD

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="module", params=["embedded", pytest.param("postgresql+redis", marks=pytest.mark.heavy)])
def site(request, tmp_path_factory):
    with ExitStack() as stack:
        urls = {} if request.param == "embedded" else stack.enter_context(server_urls())
        site = Site(tmp_path_factory.mktemp("site"), EMBERWATCH_ANALYSERS="2", EMBERWATCH_MAX_STILL_MB="8", **urls)
        yield stack.enter_context(site.running())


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


@pytest.fixture
def console(site, open_page):
    def sign_in(role="operator"):
        page = open_page(site.add_user(f"{role}-{uuid.uuid4().hex[:4]}", role)[1])
        for field in page.locator("input[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Save and sign in").click()
        expect(page.locator("#vitals")).to_contain_text("Live")
        page.evaluate("window.neverReloaded = true")
        return page

    return sign_in


@pytest.fixture
def open_page(browser):
    """A script error fails the test."""
    contexts, errors = [], []

    def open_page(url):
        contexts.append((page := chromium.new_page(browser)).context)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
