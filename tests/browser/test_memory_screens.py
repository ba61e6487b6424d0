"""Your memory, Review and Workspace."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser import bulk
from tests.browser.visiting import aside, button, choose, dialog, go, row, rows, submit


def test_a_person_adds_finds_corrects_and_deletes_a_memory(page, visit, local):
    visit(sam := local.person())
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Memory", "Review", "Settings"])
    button(page, "Add memory").click()
    page.get_by_label("What should be remembered?").fill("I work from the Leeds office")
    expect(page.get_by_role("radio", name="Only me")).to_be_checked()
    submit(page, "Save")
    expect(page.locator(".subject")).to_contain_text(["Private"])

    page.get_by_role("searchbox").fill("Leeds office")
    button(row(page, "Leeds"), "Edit").click()
    page.get_by_label("New words").fill("I work from the Leeds depot")
    submit(page, "Save")
    assert sam.texts(scope="personal") == ["I work from the Leeds depot"]

    page.get_by_role("searchbox").fill("volcano heights")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("searchbox").fill("Leeds depot")
    button(page, "I work from the Leeds depot").click()
    expect(dialog(page).locator("del")).to_have_text("I work from the Leeds office")
    button(dialog(page), "Delete").click()
    submit(page, "Cancel")
    assert len(sam.texts()) == 1
    button(dialog(page), "Delete").click()
    submit(page, "Delete")
    assert sam.texts() == sam.texts(status="superseded") == []


def test_what_is_learned_before_the_event_stream_opens_appears_too(page, visit, local):
    held = []
    page.route("**/v1/events", lambda route: held.append(route))
    visit(local.person())
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    local.chat().say("I lead the payments team.")
    held[0].continue_()
    expect(page.locator(".subject")).to_contain_text(["payments team"])


def test_what_is_learned_appears_without_a_reload_with_the_words_it_came_from(page, visit, local):
    visit(local.person())
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    local.chat().say("I lead the payments team. Can you draft an agenda?")
    page.get_by_role("region", name="You", exact=True).get_by_role("link", name="Profile").click()
    expect(page.locator(".summary")).to_contain_text("payments team")
    rows(page).click()
    expect(dialog(page).locator("blockquote")).to_contain_text("I lead the payments team")
    expect(dialog(page).locator(".facts")).to_contain_text("Learned from a chat")


def test_a_blocked_memory_says_why_and_keeps_what_was_typed(page, visit, local):
    visit(sam := local.person())
    button(page, "Add memory").click()
    page.get_by_label("What should be remembered?").fill(typed := "My card number is 4111 1111 1111 1111")
    button(page, "Save").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("Notewell never keeps")
    expect(page.get_by_label("What should be remembered?")).to_have_value(typed)
    assert sam.texts() == []


def test_markup_in_a_memory_stays_text(page, visit, local):
    stored = local.person().add("I name my drafts <img src=x onerror=alert(1)> and <b>bold</b>", kind="rule")["text"]
    assert "<img" in stored
    visit(local.person())
    choose(page, "Rules")
    expect(rows(page)).to_have_text([stored])
    rows(page).click()
    expect(page.locator(".statement")).to_have_text(stored)
    assert page.locator("main img, main b, dialog img, dialog b").count() == 0
    as_markup = "() => { try { document.body.innerHTML = '<b>x</b>' } catch (error) { return error.name } }"
    assert page.evaluate(as_markup) == "TypeError"


def test_search_says_when_it_fell_back_to_words(page, visit, local):
    def without_meaning(route):
        route.fulfill(json=route.fetch().json() | {"mode": "keyword"})

    local.person().add("I work from the Leeds office")
    visit(local.person())
    page.get_by_role("searchbox").fill("Leeds")
    expect(rows(page)).to_have_count(1)
    expect(page.get_by_text("match your words only")).to_have_count(0)
    page.route("**/v1/memories/search", without_meaning)
    page.get_by_role("searchbox").fill("Leeds office")
    expect(page.get_by_text("match your words only")).to_be_visible()


def test_a_list_that_fails_to_load_says_so_and_can_be_tried_again(page, visit, local):
    page.route("**/v1/subjects", lambda route: route.abort())
    visit(local.person())
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/v1/subjects")
    button(page, "Try again").click()
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()


def test_the_keyboard_alone_searches_opens_and_returns(page, visit, local):
    local.person().add("I work from the Leeds office")
    visit(local.person())
    expect(page.locator(".subject")).to_have_count(1)
    page.keyboard.press("/")
    page.keyboard.type("Leeds")
    expect(rows(page)).to_have_count(1)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(dialog(page)).to_contain_text("Added by hand")
    page.keyboard.press("Escape")
    expect(rows(page)).to_be_focused()


def test_ten_thousand_memories_are_drawn_a_page_at_a_time(page, visit, local):
    aside(bulk.fill, local, "sam", 10_000)
    visit(local.person())
    expect(page.locator(".subject")).to_have_count(36)
    choose(page, "Facts")
    expect(rows(page)).to_have_count(50)
    button(page, "Show more").click()
    expect(rows(page)).to_have_count(100)
    button(row(page, "QX-9920"), "Delete").click()
    submit(page, "Delete")
    expect(rows(page).last).to_contain_text("QX-9899")
    expect(rows(page)).to_have_count(100)
    page.get_by_role("searchbox").fill("QX-7731")
    expect(rows(page).first).to_contain_text("QX-7731")


def test_review_keeps_drops_and_restores_many_at_once(page, visit, local):
    local.configure(approval="every_save")
    for text in ("I use Neovim for editing", "I lead the payments team", "I prefer metric units"):
        local.chat().save(text)
    visit(sam := local.person(), "review")
    expect(page.get_by_role("radio", name="Waiting 3")).to_be_checked()
    page.get_by_role("checkbox", name="Neovim").check()
    page.get_by_role("checkbox", name="payments").check()
    button(page, "Drop selected").click()
    expect(rows(page)).to_have_count(1)
    choose(page, "Dropped 2")
    button(row(page, "Neovim"), "Restore").click()
    choose(page, "Waiting 2")
    expect(rows(page)).to_have_count(2)
    page.get_by_role("checkbox", name="Select all").check()
    button(page, "Keep selected").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert sorted(sam.texts()) == ["I prefer metric units", "I use Neovim for editing"]
    assert sam.texts(status="dropped") == ["I lead the payments team"]


def test_only_an_admin_reviews_for_the_organization_and_sees_what_would_be_replaced(page, visit, local):
    local.admin().add("Our standup is at 9am", scope="org")
    local.person().add("Our standup is at 10am", scope="org")
    visit(local.person(), "review/org")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    expect(page.get_by_role("radio", name="Organization")).to_have_count(0)
    visit(ada := local.admin(), "review")
    choose(page, "Organization")
    expect(page.locator(".replaces del")).to_have_text(["9am"])
    button(row(page, "10am"), "Keep").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert ada.texts(scope="org") == ["Our standup is at 10am"]


def test_a_workspace_lists_commitments_by_due_date_and_keeps_retracted_entries(page, visit, local):
    sam, noor = (local.person(name, workspaces={"ops": "member"}) for name in ("sam", "noor"))
    where, now = {"scope": "workspace", "workspace_id": "ops"}, datetime.now(UTC)
    sam.add("I will book the venue", due_at=(now + timedelta(9)).isoformat(), **where)
    sam.add("I will send the renewal quote", due_at=(now - timedelta(2)).isoformat(), **where)
    sam.add("Invoices go by fax", kind="decision", **where)
    noor.add("Billing runs on Postgres", kind="fact", **where)
    visit(sam, "workspace")
    open_ones, record = (page.get_by_role("region", name=name) for name in ("Open commitments", "The record"))
    expect(rows(open_ones)).to_contain_text(["renewal quote", "venue"])
    expect(open_ones.locator(".row").filter(has_text="Overdue")).to_contain_text("renewal quote")
    button(row(open_ones, "quote"), "Done").click()
    expect(rows(open_ones)).to_have_count(1)
    button(row(open_ones, "venue"), "Cancel").click()
    expect(page.get_by_text("Nothing is open")).to_be_visible()
    assert [m["text"] for m in sam("GET", "/v1/commitments", state="cancelled")["memories"]] == [
        "I will book the venue"
    ]

    expect(row(record, "Postgres").get_by_role("button")).to_have_count(1)
    button(row(record, "fax"), "Retract").click()
    submit(page, "Retract")
    choose(record, "Retracted 1")
    expect(rows(record)).to_have_text(["Invoices go by fax"])

    local.configure(workspace_memory=False)
    page.reload()
    go(page, "workspace")
    expect(page.get_by_role("heading", level=1)).to_have_text("Your memory")
    expect(page.get_by_role("link", name="Workspace")).to_have_count(0)
