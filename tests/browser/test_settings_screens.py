"""A person's settings, import and export, and what admins see."""

import json

from playwright.sync_api import expect

from tests.browser.visiting import button, dialog, go, rows, submit
from tests.support.machine import wait_until


def test_switches_and_channels_are_saved(page, visit, local):
    visit(sam := local.person(), "settings")
    expect(page.get_by_role("navigation", name="Settings").get_by_role("link")).to_have_count(2)
    for name in ("Use memory", "By e-mail", "In the app"):
        page.get_by_role("switch", name=name).click()
    wanted = {"memory": False, "chat_search": True, "channels": ["email"]}
    wait_until(lambda: wanted.items() <= sam("GET", "/v1/me/settings").items(), "the settings", 60)
    go(page, "memory")
    expect(page.get_by_text("Nothing is learned or used")).to_be_visible()


def test_a_switch_goes_back_when_it_cannot_be_saved(page, visit, local):
    visit(local.person(), "settings")
    page.route("**/v1/me/settings", lambda route: route.abort())
    page.get_by_role("switch", name="Use memory").click()
    expect(page.locator(".toast")).to_contain_text("cannot be reached")
    expect(page.get_by_role("switch", name="Use memory")).to_be_checked()


def test_an_import_says_what_it_left_out_and_an_export_comes_back_after_a_reset(page, visit, local):
    visit(sam := local.person(), "settings/transfer")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy the prompt").click()
    expect(button(page, "Copied")).to_be_visible()
    assert page.evaluate("() => navigator.clipboard.readText()") == sam("GET", "/v1/imports/prompt")["prompt"]
    page.get_by_label("Paste its reply").fill("- I lead the payments team\n- My card number is 4111 1111 1111 1111")
    button(page, "Import").click()
    expect(page.get_by_text("Read 2 of 2. Added 1 memory.")).to_be_visible()
    expect(page.locator(".left-out")).to_contain_text("never kept")

    with page.expect_download() as download:
        button(page, "JSON").click()
    exported = download.value.path().read_bytes()
    assert [memory["text"] for memory in json.loads(exported)["memories"]] == (texts := sam.texts())

    go(page, "settings/you")
    button(page, "Reset…").click()
    expect(button(page, "Reset memory")).to_be_disabled()
    dialog(page).get_by_role("textbox").fill("reset")
    submit(page, "Reset memory")
    assert sam.texts() == []

    go(page, "settings/transfer")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files({"name": "export.json", "mimeType": "application/json", "buffer": exported})
    expect(page.get_by_text("Read 1 of 1. Added 1 memory.")).to_be_visible()
    assert sam.texts() == texts


def test_erasing_empties_memory_and_switches_it_off(page, visit, local):
    (sam := local.person()).add("I lead the payments team")
    visit(sam, "settings")
    button(page, "Erase…").click()
    dialog(page).get_by_role("textbox").fill("erase")
    submit(page, "Erase everything")
    expect(page.get_by_role("switch", name="Use memory")).not_to_be_checked()
    assert sam.texts() == []


def test_an_admin_applies_a_preset_reviews_by_owner_and_finds_it_in_the_audit_log(page, visit, local):
    (sam := local.person()).add("I use Neovim for editing")
    visit(local.admin(permissions=["memory-write"]), "settings/organization")
    expect(page.get_by_role("link", name="Members’ memory")).to_have_count(0)
    page.get_by_role("button", name="Per agent").click()
    submit(page, "Apply preset")
    expect(page.get_by_role("switch", name="Admin review")).to_be_checked()
    sam.add("I lead the payments team")

    page.get_by_role("link", name="Members’ memory").click()
    page.get_by_label("Owner’s id").fill("sam")
    button(page, "Show").click()
    expect(rows(page)).to_have_text(["I lead the payments team"])
    button(page, "Delete").click()
    submit(page, "Delete")
    assert sam.texts() == ["I use Neovim for editing"]
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("table")).to_contain_text("Deleted a member’s memory: sam")

    visit(sam)
    expect(page.get_by_text("admins can review")).to_be_visible()


def test_an_admin_makes_and_revokes_a_key_sets_a_budget_and_reads_usage(page, visit, local):
    local.chat().say("I lead the payments team")
    visit(ada := local.admin(), "settings/keys")
    page.get_by_label("Name of the new key").fill("CRM")
    button(page, "Create key").click()
    integration = local.bearer(page.locator(".secret").inner_text())
    assert integration.status("GET", "/v1/memories") == 200
    button(page, "Revoke CRM").click()
    submit(page, "Revoke")
    assert integration.status("GET", "/v1/memories") == 401

    go(page, "settings/organization")
    page.get_by_role("spinbutton", name="Monthly token budget").fill("5000")
    button(page, "Save Monthly token budget").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    go(page, "settings/usage")
    expect(page.get_by_text("0 of this month’s 5,000")).to_be_visible()
    used = ada("GET", "/v1/org/usage")["total"]["embedding_tokens"]
    expect(page.locator(".totals dd")).to_have_text(["0", "0", str(used)])
    expect(page.locator(".bars .embedding_tokens")).to_be_visible()
