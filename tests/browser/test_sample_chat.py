"""Try it: the sample organization and its chat."""

from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.browser.visiting import button, sample_link, say
from tests.support import deployments
from tests.support.platform import platform_on
from tests.support.scripted_model import Reply, scripted_model


@pytest.fixture
def chat(page, local):
    """The sample chat, in a sample organization that starts afresh."""
    local("POST", "/v1/directory", {"id": uuid4().hex, "org_id": "notewell-sample", "type": "org.deleted"})
    page.goto(sample_link(local.deployment))
    expect(page.get_by_text("Tell it something about your work")).to_be_visible()
    return page


def carried(page):
    return page.get_by_role("region", name="What it carries")


def test_a_newcomer_saves_a_memory_with_one_click_and_can_undo_it(chat):
    assert chat.url.endswith("/#/chat")
    expect(chat.get_by_text("No model is configured")).to_be_visible()
    chat.get_by_role("button", name="Say who you are").click()
    expect(chat.get_by_text("Saved to memory: Profile")).to_be_visible()
    expect(chat.get_by_role("region", name="The exact text")).to_contain_text("[only you] I lead the payments team")
    expect(say(chat, "Which team do I lead?").locator("summary")).to_contain_text("Recalled")
    button(chat, "Undo").click()
    expect(chat.get_by_text("Undone")).to_be_visible()
    expect(carried(chat)).not_to_contain_text("payments")
    expect(say(chat, "I was diagnosed with diabetes last year.")).to_contain_text("Blocked: health")


def test_undoing_an_update_brings_the_earlier_value_back(chat):
    say(chat, "I live in Berlin.")
    moved = say(chat, "I live in Lisbon now.")
    expect(moved).to_contain_text("Updated memory")
    expect(carried(chat)).not_to_contain_text("Berlin")
    button(moved, "Undo").click()
    expect(carried(chat)).to_contain_text("Berlin")
    expect(carried(chat)).not_to_contain_text("Lisbon")


def test_sharing_and_switching_person_show_the_borders(chat):
    say(chat, "I lead the payments team.")
    expect(carried(chat)).to_contain_text("payments")
    chat.get_by_label("Sharing").select_option("shared")
    expect(chat.get_by_text("does not hide the steps already shown")).to_be_visible()
    expect(carried(chat).get_by_role("listitem")).to_have_text(
        ["Customer documents are written in British EnglishOrganization"]
    )
    expect(say(chat, "I use Neovim for editing.")).to_contain_text("Nothing saved: a chat shared with colleagues")
    chat.get_by_label("Person").select_option("noor")
    expect(carried(chat)).to_contain_text("product manager")
    expect(chat.get_by_role("main")).not_to_contain_text("I use Neovim")
    expect(carried(chat)).not_to_contain_text("payments")
    chat.reload()
    expect(chat.get_by_label("Person")).to_have_value("noor")


def test_approval_cards_hold_a_save_and_a_search_until_the_person_agrees(chat):
    chat.get_by_role("switch", name="Ask first").click()
    expect(chat.locator(".chat-controls [aria-busy]")).to_have_count(0)
    card = say(chat, "I lead the payments team.").get_by_role("group", name="Waiting for approval")
    expect(card).to_contain_text("payments")
    expect(carried(chat)).not_to_contain_text("payments")
    button(card, "Keep").click()
    expect(carried(chat)).to_contain_text("payments")
    button(chat, "New chat").click()
    chat.get_by_role("textbox", name="Message").fill("payments team")
    button(chat, "Search past chats for this").click()
    button(chat, "Allow once").click()
    expect(chat.get_by_role("log").locator("blockquote")).to_contain_text("I lead the payments team")


def test_a_reminder_arrives_in_the_chat_and_can_be_closed_there(chat):
    # The reminder's words name the time, and the tagger reads them.
    chat.evaluate("() => { Date.prototype.toLocaleTimeString = () => '10:00:05' }")
    chat.get_by_role("button", name="Remind me in").click()
    card = chat.get_by_role("log").get_by_role("group", name="A commitment is due")
    expect(card).to_be_visible()
    expect(button(chat, "Reminders, 1 unread")).to_be_visible()
    button(card, "Done").click()
    expect(button(chat, "Reminders")).to_be_visible()
    expect(card.locator(".badge")).to_have_text("Done")


def test_a_configured_model_answers_from_context_and_never_sees_a_secret(page, tmp_path):
    def asked():
        return [request for request in model.requests if "helpful assistant" in request["messages"][0]["content"]]

    with (
        scripted_model() as model,
        deployments.embedded(tmp_path, llm_model="scripted", llm_base_url=model.url) as deployment,
        platform_on(deployment) as platform,
    ):
        page.goto(sample_link(deployment))
        expect(carried(page)).to_contain_text("British English")
        model.script(Reply("<b>Try</b> restarting it."))
        turn = say(page, "Why does staging reject me? The password is fake-pw-123")
        expect(turn.locator(".reply")).to_contain_text("<b>Try</b> restarting it.")
        assert "British English" in asked()[0]["messages"][0]["content"]
        assert "fake-pw-123" not in str(model.requests)

        model.script(Reply(status=400))
        expect(say(page, "And now?")).to_contain_text("No answer. The model provider answered with status 400.")
        assert "fake-pw-123" not in str(model.requests)

        platform.org = "notewell-sample"
        platform.configure(monthly_token_budget=1)
        model.script()
        expect(say(page, "Once more?")).to_contain_text("token budget is spent")
        assert model.requests == []
        page.close()


def test_the_sample_routes_take_only_the_printed_code_and_only_sample_people(local):
    sample = local.bearer(sample_link(local.deployment).partition("=")[2])
    for name in ("session", "context", "search", "answer", "turn", "sharing"):
        for stranger in (local.bearer("guess"), local.person(), local):
            assert stranger.status("POST", f"/sample/{name}", {"person": "sam"}) == 401
    assert sample.status("POST", "/sample/session", {"person": "someone"}) == 422
    assert sample.status("POST", "/sample/session", {"person": "sam", "org_id": local.org}) == 422
    assert sample.status("GET", "/v1/me") == 401
    token = sample("POST", "/sample/session", {"person": "sam"})["token"]
    assert local.bearer(token)("GET", "/v1/me")["org_id"] == "notewell-sample"
