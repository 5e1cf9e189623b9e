"""A browser under Playwright. A test module takes the fixtures with `from browser import browser, open_page, page`."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
# A stock Firefox is driven over WebDriver BiDi, which cannot emulate these.
_NOT_IN_FIREFOX = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_browser():
    """The browser that CLAIMGRAPH_TEST_BROWSER names, or else the first on PATH; None if there is none."""
    named = os.environ.get("CLAIMGRAPH_TEST_BROWSER")
    return next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)


def launch(playwright):
    if "firefox" in Path(path := find_browser()).name:
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    return playwright.chromium.launch(executable_path=path, args=_FLAGS)


# Playwright keeps an event loop running in this thread, where `asyncio.run` then fails. So it ends with each module.
@pytest.fixture(scope="module")
def browser():
    if find_browser() is None:
        give_up = pytest.fail if os.environ.get("CI") or os.environ.get("CLAIMGRAPH_TEST_BROWSER") else pytest.skip
        give_up("Chromium was not found. Put it on PATH, or set CLAIMGRAPH_TEST_BROWSER to its path.")
    with sync_playwright() as playwright:
        launched = launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser):
    """Opens a page with the options of `new_context`. A script's error or a breach of the page's policy fails the test.

    `page.requested` lists the URLs that the page has asked for.
    """
    contexts, problems = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def open_with(**options):
        if browser.browser_type.name == "firefox":
            options = {**options, **_NOT_IN_FIREFOX}
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}))
        page = contexts[-1].new_page()
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", note)
        return page

    yield open_with
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(open_page):
    return open_page()


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
