"""Uses the page as a person would."""

import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.machine import wait_until

PATIENCE_MILLISECONDS = 60_000
DESKTOP, PHONE = {"width": 1360, "height": 860}, {"width": 375, "height": 760}
expect.set_options(timeout=PATIENCE_MILLISECONDS)


def link_for(platform, person):
    return platform.deployment.url + person("POST", "/v1/page-links")["path"]


def sample_link(deployment):
    wait_until(lambda: "#sample=" in deployment.logs(), "the sign-in link")
    return re.findall(r"http\S+#sample=\S+", deployment.logs())[-1]


def go(page, place):
    page.goto(f"{page.url.partition('#')[0]}#/{place}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def choose(within, name):
    within.get_by_role("radio", name=name).check()


def row(within, text):
    return within.locator(".row").filter(has_text=text)


def rows(within):
    return within.locator(".row .row-text")


def dialog(page):
    return page.get_by_role("dialog").last


def submit(page, action):
    """Presses a dialog's button, and waits for that dialog to close."""
    count = page.get_by_role("dialog").count()
    button(dialog(page), action).click()
    expect(page.get_by_role("dialog").nth(count - 1)).to_have_count(0)


def say(page, message):
    said = page.locator(".bubble").count()
    page.get_by_role("textbox", name="Message").fill(message)
    page.keyboard.press("Enter")
    expect(page.locator(".bubble")).to_have_count(said + 1)
    expect(page.locator(".spinner")).to_have_count(0)
    return page.locator(".entry:has(.bubble)").nth(said)


def aside(function, *arguments):
    """Playwright occupies this thread's event loop, so whatever needs one of its own runs on another thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments).result()
