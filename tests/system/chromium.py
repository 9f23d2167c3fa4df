"""The system's Chromium, which can reach only loopback."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.shared import unavailable
from tests.site import PATIENCE_S

NOT_LOOPBACK = re.compile(r"^\w+://(?!127\.0\.0\.1[:/])")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def launched():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def new_page(browser):
    """In a profile of its own."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.route(NOT_LOOPBACK, lambda route: route.abort())
    context.set_default_timeout(PATIENCE_S * 1000)
    return context.new_page()


def sign_in(page, session):
    page.context.add_cookies([{"name": "sessionid", "value": session, "domain": "127.0.0.1", "path": "/"}])
