"""Real Chromium, on the real product."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import chromium
from tests.browser.visiting import DESKTOP, PATIENCE_MILLISECONDS, go, link_for


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no async test can."""
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A new tab. A script error or a breach of the content security policy fails the test."""
    context = browser.new_context(viewport=DESKTOP, locale="en-GB", timezone_id="UTC", reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield tab
    context.close()
    assert faults == []


@pytest.fixture
def visit(page, local):
    """Signs the tab in as a person, by a link, and goes to a screen."""

    def as_person(person, place="memory"):
        page.goto("about:blank")
        page.goto(link_for(local, person))
        expect(page.get_by_role("navigation", name="Main")).to_be_visible()
        go(page, place)

    return as_person
