"""The pure decisions behind commitments, their delivery and daily suggestions."""

import random
from datetime import UTC, datetime, timedelta
from functools import reduce
from zoneinfo import ZoneInfo

import pytest

from notewell.extractor.suggestion_rules import Said, is_single_record, merged, stands_clear
from notewell.reminder.config import DeliveryConfig
from notewell.reminder.courier import NotAccepted, wait_after
from notewell.reminder.mail import mailbox
from notewell.shared.errors import SetupError
from notewell.shared.events.findings import Candidate
from notewell.shared.events.inbound import Chat, CommitmentChange
from notewell.shared.models.blocking import Hit
from notewell.shared.models.tagger import Verdict
from notewell.shared.situation import MemberEntry
from notewell.writer.owners import due_for_owner, member_named
from notewell.writer.tracking import Tracked, after

NOW = datetime(2031, 3, 12, tzinfo=UTC)
NAMES = {"u1": "José Núñez", "u2": "Sam Rivera", "u3": "Lee, Sam", "noor": None, "u5": "Samantha Cole"}


@pytest.mark.parametrize(
    ("name", "member"),
    [
        ("jose", "u1"),
        ("Sam Lee", "u3"),
        ("@Noor", "noor"),
        ("Samantha", "u5"),
        ("Sam", None),
        ("Riv", None),
        ("@", None),
    ],
)
def test_a_name_must_fit_exactly_one_member(name, member):
    assert member_named(name, {member_id: MemberEntry(name=full) for member_id, full in NAMES.items()}) == member


@pytest.mark.parametrize(
    ("text", "hour", "due"),
    [
        ("Noor will send it on Friday", 9, "2031-03-14T09:00:00+09:00"),
        ("Noor will send it on 14 March", 9, "2031-03-14T09:00:00+09:00"),
        ("Noor will send it on Friday at 9am", 9, "2031-03-14T09:00:00+00:00"),
        ("Noor will send it in 48 hours", 9, "2031-03-14T09:00:00+00:00"),
        ("Noor will send it on Friday afternoon", 15, "2031-03-14T15:00:00+00:00"),
    ],
)
def test_only_a_date_without_a_time_moves_to_the_owners_zone(text, hour, due):
    assert due_for_owner(datetime(2031, 3, 14, hour, tzinfo=UTC), text, ZoneInfo("Asia/Tokyo")).isoformat() == due


def test_commitment_events_end_the_same_in_any_order_and_with_repeats():
    rng = random.Random(7)
    for _ in range(300):
        kinds = ["made", *["rescheduled"] * rng.randrange(4), *rng.choice([[], ["done"], ["cancelled"]])]
        events = [
            CommitmentChange(
                id="e",
                org_id="acme",
                ref="r",
                type=f"commitment.{kind}",
                at=NOW + timedelta(minutes=number),
                due_at=NOW + timedelta(days=rng.randrange(99)),
            )
            for number, kind in enumerate(kinds)
        ]
        arriving = events + rng.choices(events, k=3)
        rng.shuffle(arriving)
        tracked = reduce(lambda so_far, event: after(so_far, event, NOW), arriving, Tracked())
        is_closed = kinds[-1] in ("done", "cancelled")
        assert (tracked.state, tracked.due_at) == (kinds[-1] if is_closed else "open", events[-1 - is_closed].due_at)


def test_the_default_retries_span_most_of_a_day():
    config = DeliveryConfig()
    waits = [wait_after(attempt, config.delivery_retry_seconds) for attempt in range(1, config.delivery_attempts)]
    assert (waits[:3], round(sum(waits) / 3600)) == ([5, 15, 45], 23)


@pytest.mark.parametrize(
    "email", ["sam", "sam@", "@example.com", "a@example.com\r\nBcc: b@example.com", "A <a@example.com>"]
)
def test_anything_but_one_plain_address_is_refused(email):
    with pytest.raises(NotAccepted, match="bad_address"):
        mailbox(email)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"WEBHOOK_USAGE_URL": "https://example.com/hook"}, "need NOTEWELL_WEBHOOK_SECRET"),
        ({"WEBHOOK_USAGE_URL": "example.com"}, "NOTEWELL_WEBHOOK_USAGE_URL"),
        ({"WEBHOOK_SECRET": "whsec_c2hvcnQ="}, "24 bytes"),
        ({"WEBHOOK_SECRET": "not base64!"}, "base64"),
        ({"SMTP_HOST": "mail.example.com"}, "NOTEWELL_SMTP_FROM"),
    ],
)
def test_a_bad_delivery_setting_stops_the_start_and_says_why(monkeypatch, settings, cause):
    for name, value in settings.items():
        monkeypatch.setenv(f"NOTEWELL_{name}", value)
    with pytest.raises(SetupError, match=cause):
        DeliveryConfig.load().check()


def said(text, chat, minute=0, user="sam"):
    at = NOW + timedelta(minutes=minute)
    return Said(Candidate(text=text, kind="rule"), user, Chat(id=chat, visibility="private"), at, at)


def test_repeats_are_counted_by_chat_and_a_replaced_statement_is_left_out():
    verdicts = {
        ("Use tabs", "Indent with tabs"): Verdict(repeats=0.9),
        ("Meet at 9", "Meet at 10"): Verdict(replaces=0.9),
    }
    statements = [said("Use tabs", "a"), said("Use tabs", "a", 1), said("Indent with tabs", "b", 2)]
    statements += [said("Meet at 9", "c", 3), said("Meet at 10", "d", 4)]
    suggestions = merged(statements, lambda pairs: [verdicts.get(pair, Verdict()) for pair in pairs])
    assert [(s.latest.candidate.text, len(s.chat_ids)) for s in suggestions] == [
        ("Indent with tabs", 2),
        ("Meet at 10", 1),
    ]


@pytest.mark.parametrize(
    ("text", "users", "is_single"),
    [
        ("Invoice 48213 goes to Leeds", ["sam"], True),
        ("QX-7731 is a scanner fault", ["sam", "sam"], True),
        ("We follow ISO 27001", ["sam", "noor"], False),
        ("We move to Postgres 18 in 2031", ["sam"], False),
        ("Orders over 10,000 need approval", ["sam"], False),
    ],
)
def test_a_number_that_only_one_person_uses_marks_a_single_record(text, users, is_single):
    [suggestion] = merged([said(text, f"c{n}", user=user) for n, user in enumerate(users)], lambda pairs: [])
    assert is_single_record(suggestion) is is_single


@pytest.mark.parametrize(
    ("text", "is_clear"), [("No calls before ten", True), ("Back, so no calls", False), ("Mornings hurt", False)]
)
def test_beside_blocked_words_only_an_untouched_copy_is_suggested(text, is_clear):
    candidate = Candidate(text=text, kind="preference", sentence="my migraines are back, so no calls before ten")
    assert stands_clear(candidate, [Hit(0, 21, "health")]) is is_clear
