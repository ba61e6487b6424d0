"""Each screen in light, in dark and at phone width. Set PAGE_SCREENSHOTS to a folder to keep pictures of them."""

import os
from datetime import UTC, datetime, timedelta

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.visiting import DESKTOP, PHONE, aside, button, choose, dialog, go, rows, sample_link, say
from tests.support.commitments import notices
from tests.support.exports import finished

_AXE = Axe()
# Between themes only colours change, and between widths only what is shown and where.
_LOOKS = (("light", DESKTOP, None), ("dark", DESKTOP, ["color-contrast"]), ("light", PHONE, None))
_OVERFLOW = "() => document.documentElement.scrollWidth - innerWidth"


def faults_of(page, name):
    expect(page.locator(".skeleton")).to_have_count(0)
    if not page.evaluate("() => 'axe' in window"):
        page.evaluate(_AXE.axe_script)
    faults = []
    for scheme, size, rules in _LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        look = f"{name}-{'phone' if size is PHONE else scheme}"
        if folder := os.environ.get("PAGE_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{look}.png")
        options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
        for found in page.evaluate("async (options) => (await axe.run(options)).violations", options):
            if found["impact"] in ("serious", "critical"):
                faults.append((look, found["id"], [node["html"] for node in found["nodes"][:3]]))
        if page.evaluate(_OVERFLOW) > 0:
            faults.append((look, "scrolls sideways"))
    page.set_viewport_size(DESKTOP)
    return faults


def furnish(local):
    local.configure(admin_review=True, monthly_token_budget=2_000_000)
    local.inform(
        "workspace.member_added",
        member={"id": "ada", "name": "Ada Okafor"},
        workspace={"id": "ops", "name": "Operations"},
    )
    ada, chat, now = local.admin(), local.chat("ada"), datetime.now(UTC)
    for said in ("I lead the payments team.", "I live in Berlin.", "I live in Lisbon now.", "I prefer short answers."):
        chat.say(said)
    ada.add("Priya Nair is our contact at the auditors for the payments team")
    where = {"scope": "workspace", "workspace_id": "ops"}
    ada.add("I will send the renewal quote", due_at=(now - timedelta(2)).isoformat(), **where)
    ada.add("I will book the venue for the offsite", due_at=(now + timedelta(9)).isoformat(), **where)
    ada.add("The runbook is at https://wiki.example.com/" + "operations/" * 12, kind="fact", **where)
    ada.add("Our standup is at 9am", scope="org")
    for text in ("Our standup is at 10am", "Customer documents are written in British English"):
        local.person().add(text, scope="org")
    local.person().add("I use Neovim for editing")
    listed = "- I review contracts on Mondays\n- My card number is 4111 1111 1111 1111"
    # Either would otherwise redraw whichever screen was being checked when it came.
    finished(ada, ada("POST", "/v1/imports", {"text": listed}))
    notices(ada, at_least=1)
    ada("POST", "/v1/org/keys", {"name": "CRM sync"})
    earlier_days = """INSERT INTO usage SELECT $1, current_date - n, 'sam', 'ops', 9000 + n * 7919 % 8000,
                      900 + n * 613 % 1500, 3000 + n * 3571 % 4000 FROM generate_series(1, 27) n"""
    aside(local.sql, earlier_days, local.org)
    return ada


def test_no_screen_has_a_serious_accessibility_fault_or_scrolls_sideways(page, visit, local):
    visit(furnish(local))
    faults = []

    def check(name, shown):
        expect(shown.first).to_be_visible()
        faults.extend(faults_of(page, name))

    check("memory", page.locator(".subject"))
    button(page, "Add memory").click()
    check("add", dialog(page))
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Profile").click()
    check("subject", rows(page))
    rows(page).filter(has_text="Lisbon").click()
    check("details", page.locator(".timeline"))
    go(page, "review/org")
    page.get_by_role("checkbox", name="standup").check()
    check("review", page.locator(".replaces"))
    choose(page, "Yours")
    check("empty", page.locator(".empty"))
    go(page, "workspace")
    check("workspace", page.get_by_text("Overdue"))
    landmarks = {"you": ".setting", "transfer": ".left-out", "organization": ".presets", "keys": ".setting"}
    for tab, selector in (landmarks | {"audit": "table", "usage": ".chart"}).items():
        go(page, f"settings/{tab}")
        check(tab, page.locator(selector))
    go(page, "settings/members")
    page.get_by_label("Owner’s id").fill("sam")
    button(page, "Show").click()
    check("members", rows(page))
    page.get_by_role("button", name="Reminders").click()
    check("reminders", dialog(page))
    page.keyboard.press("Escape")
    button(page, "Sign out").click()
    check("signed-out", page.locator(".gate"))

    page.goto(sample_link(local.deployment))
    check("welcome", page.locator(".examples"))
    for message in ("I was diagnosed with diabetes last year.", "I'll send Noor the renewal quote on Friday."):
        say(page, message)
    check("chat", page.locator(".carried"))
    assert faults == []
