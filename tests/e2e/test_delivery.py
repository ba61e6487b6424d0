"""E-mail and webhooks, against a real SMTP server and a real HTTP receiver."""

import threading
from itertools import chain, repeat

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support import deployments
from tests.support.commitments import commit, from_now, notices
from tests.support.machine import wait_until
from tests.support.platform import platform_on
from tests.support.receivers import new_secret, smtp_server, webhook_receiver
from tests.support.topics import produce

SECRETS = new_secret(), new_secret()
DUE, CHANGED = "/notifications", "/memory_changed"


@pytest.fixture(scope="module")
def hooks():
    with webhook_receiver() as receiver:
        yield receiver


@pytest.fixture(scope="module")
def mail():
    with smtp_server() as mailboxes:
        yield mailboxes


@pytest.fixture(scope="module")
def settings(hooks, mail):
    topics = ("notifications", "memory_changed", "usage", "dead_letters")
    return {f"webhook_{topic}_url": f"{hooks.url}/{topic}" for topic in topics} | {
        "webhook_secret": ",".join(SECRETS),
        "smtp_host": "127.0.0.1",
        "smtp_port": mail.port,
        "smtp_security": "none",
        "smtp_from": "Notewell <notewell@example.com>",
        "delivery_retry_seconds": 0.1,
        "delivery_attempts": 3,
        "delivery_timeout_seconds": 120,
    }


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, settings):
    with deployments.embedded(tmp_path_factory.mktemp("delivering"), **settings) as running:
        yield running


@pytest.fixture
def acme(deployment):
    with platform_on(deployment) as platform:
        yield platform


def by_email(platform, user="sam", **member):
    address = f"{user}@{platform.org}.example"
    platform.inform("member.updated", member={"id": user, "email": address} | member)
    platform.person(user)("PATCH", "/v1/me/settings", {"channels": ["email"]})
    return platform.person(user), address


def eventually(found):
    wait_until(found, "a delivery", 60)
    return found()


def failed(platform):
    return [one for one in platform("GET", "/v1/deliveries/failed")["deliveries"] if one["org_id"] == platform.org]


def states(platform, target):
    rows = platform.sql("SELECT state FROM deliveries WHERE org_id = $1 AND target = $2", platform.org, target)
    return [row[0] for row in rows]


def test_a_webhook_is_signed_by_each_secret_and_holds_no_text(acme, hooks):
    memory = commit(acme.person())
    [call] = eventually(lambda: hooks.to(acme.org, DUE))
    for secret in SECRETS:
        assert Webhook(secret).verify(call.body, call.headers)["memory_id"] == memory["id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(new_secret()).verify(call.body, call.headers)
    assert call.headers["webhook-id"] == call.event["id"] == notices(acme.person())[0]["id"]
    assert b"quote" not in call.body


@pytest.mark.parametrize("refusal", [503, 302])
def test_a_refused_webhook_is_sent_again_under_the_same_id(acme, hooks, refusal):
    hooks.answers[acme.org, DUE] = chain([refusal], repeat(200)).__next__
    commit(acme.person())
    eventually(lambda: states(acme, "notewell.notifications.v1") == ["delivered"])
    first, second = hooks.to(acme.org, DUE)
    assert (first.status, second.status, first.headers["webhook-id"]) == (refusal, 200, second.headers["webhook-id"])


def test_a_final_failure_is_visible_and_can_be_sent_again(acme, hooks):
    hooks.answers[acme.org, DUE] = lambda: 500
    commit(acme.person())
    [failure] = eventually(lambda: failed(acme))
    assert (failure["cause"], failure["attempts"], len(hooks.to(acme.org, DUE))) == ("http_500", 3, 3)
    eventually(lambda: "delivery_failed" in acme.deployment.logs())
    for outsider in (acme.admin(), acme.assistant("sam")):
        assert outsider.status("GET", "/v1/deliveries/failed") in (401, 404)
        assert outsider.status("POST", "/v1/deliveries/retry", {}) in (401, 404)

    del hooks.answers[acme.org, DUE]
    assert acme("POST", "/v1/deliveries/retry", {"id": failure["id"]}) == {"retried": 1}
    [call] = eventually(lambda: hooks.to(acme.org, DUE, 200))
    assert (call.headers["webhook-id"], failed(acme)) == (failure["id"], [])


def test_a_commitment_closed_between_attempts_is_not_sent(acme, hooks):
    hooks.answers[acme.org, DUE] = lambda: 410
    memory = commit(acme.person())
    [failure] = eventually(lambda: failed(acme))
    acme.person()("POST", f"/v1/memories/{memory['id']}/done")
    acme("POST", "/v1/deliveries/retry", {"id": failure["id"]})
    eventually(lambda: states(acme, "notewell.notifications.v1") == ["withdrawn"])
    assert len(hooks.to(acme.org, DUE)) == 1


def check_every_topic_reaches_its_webhook(platform, hooks):
    before = len(hooks.to(None, "/dead_letters"))
    receipt = platform.chat().say("I run the Leeds depot.")
    commit(platform.person("noor"))
    produce(platform, "notewell.chat-turns.v1", [b"{"])

    def about_the_turn(path):
        return [call.event for call in hooks.to(platform.org, path) if call.event["turn_id"] == receipt["turn_id"]]

    assert [event["label"] for event in eventually(lambda: about_the_turn(CHANGED))] == ["Saved to memory: Profile"]
    [used] = eventually(lambda: about_the_turn("/usage"))
    assert used["embedding_tokens"] == receipt["usage"]["embedding_tokens"]
    assert eventually(lambda: hooks.to(platform.org, DUE))[0].event["recipient_id"] == "noor"
    [dead] = eventually(lambda: hooks.to(None, "/dead_letters")[before:])
    assert dead.headers["ce-type"] == "notewell.dead-letters.v1"
    return used


def test_every_outbound_topic_reaches_its_webhook_and_a_redelivery_does_not(acme, hooks):
    used = check_every_topic_reaches_its_webhook(acme, hooks)
    after = used | {"id": "00000000-0000-5000-8000-000000000001"}
    produce(acme, "notewell.usage.v1", [used, after])
    eventually(lambda: after in [call.event for call in hooks.to(acme.org, "/usage")])
    eventually(lambda: set(states(acme, "notewell.usage.v1")) == {"delivered"})
    assert [call.event for call in hooks.to(acme.org, "/usage")].count(used) == 1


def test_every_outbound_topic_reaches_its_webhook_on_kafka(tmp_path, postgres, kafka, settings, hooks):
    running = deployments.on_kafka(tmp_path, postgres.new_database(), kafka.bootstrap, **settings)
    with running as deployment, platform_on(deployment) as platform:
        check_every_topic_reaches_its_webhook(platform, hooks)


@pytest.mark.parametrize("removal", ["delete", "erase"])
def test_stored_deliveries_hold_no_words_of_what_was_removed(acme, hooks, mail, removal):
    sam, address = by_email(acme)
    hooks.answers[acme.org, DUE] = hooks.answers[acme.org, CHANGED] = lambda: 410
    mail.answers[address] = lambda: "550 No"
    memory = commit(sam, "Send the quote to Imogen Zyxwell")
    eventually(lambda: len(failed(acme)) == 3)
    sam(*(("DELETE", f"/v1/memories/{memory['id']}") if removal == "delete" else ("POST", "/v1/me/erase")))
    eventually(lambda: acme.tables_holding("Zyxwell") == [])
    assert notices(sam) == []

    del hooks.answers[acme.org, DUE], hooks.answers[acme.org, CHANGED], mail.answers[address]
    for failure in failed(acme):
        acme("POST", "/v1/deliveries/retry", {"id": failure["id"]})
    eventually(lambda: not acme.sql("SELECT FROM deliveries WHERE org_id = $1 AND state = 'pending'", acme.org))
    assert (mail.to(address), hooks.to(acme.org, DUE, 200)) == ([], [])
    assert not any(b"Zyxwell" in call.body for call in hooks.to(acme.org, CHANGED, 200))


def test_an_email_has_the_words_as_plain_text_and_the_time_in_the_persons_zone(acme, mail):
    sam, address = by_email(acme, timezone="Asia/Tokyo")
    memory = commit(sam, "Send <b>Jörg</b> the quote\nBcc: all@example.com", "2026-03-06T01:00:00Z")
    [message] = eventually(lambda: mail.to(address))
    assert (message["subject"], message["bcc"], message.get_content_type()) == (
        "A commitment is due",
        None,
        "text/plain",
    )
    assert message.get_content().splitlines() == [
        *memory["text"].splitlines(),
        "",
        "Due Friday 6 March 2026, 10:00 (Asia/Tokyo)",
    ]
    assert (notices(sam), "all@example.com" in mail.tried) == ([], False)


def test_a_busy_mail_server_is_tried_again(acme, mail):
    sam, address = by_email(acme)
    mail.answers[address] = chain(["451 Later"], repeat("250 OK")).__next__
    commit(sam)
    eventually(lambda: states(acme, "email") == ["delivered"])
    assert (mail.tried.count(address), len(mail.to(address))) == (2, 1)


@pytest.mark.parametrize(
    ("member", "cause"),
    [({}, "smtp_550"), ({"email": None}, "no_address"), ({"email": "a@example.com, b@example.com"}, "bad_address")],
)
def test_an_email_that_cannot_be_delivered_fails_at_once_and_shows_in_the_app(acme, mail, member, cause):
    sam, address = by_email(acme, **member)
    mail.answers[address] = lambda: "550 No such user"
    commit(sam)
    assert [notice["email_failed"] for notice in notices(sam, 1)] == [True]
    assert [(failure["cause"], failure["attempts"]) for failure in failed(acme)] == [(cause, 1)]


def test_a_hanging_mailbox_and_a_hanging_webhook_delay_nobody_else(acme, hooks, mail):
    (sam, stalled), (noor, address), answering = by_email(acme), by_email(acme, "noor"), threading.Event()
    mail.stalled.add(stalled)
    hooks.answers[acme.org, CHANGED] = lambda: answering.wait(120) and 200
    try:
        for number in range(20):
            made = {
                "type": "commitment.made",
                "owner_id": "sam",
                "text": "Book the van",
                "due_at": from_now(seconds=-1),
            }
            acme("POST", "/v1/commitment-events", made | {"id": f"e{number}", "org_id": acme.org, "ref": f"r{number}"})
        commit(noor)
        eventually(lambda: mail.to(address) and len(hooks.to(acme.org, DUE)) == 21)
        assert (mail.to(stalled), hooks.to(acme.org, CHANGED)) == ([], [])
    finally:
        mail.stalled.clear()
        answering.set()
    eventually(lambda: len(mail.to(stalled)) == 20)
    assert notices(sam) == []
