"""Sends a script in slices, with a fault in the middle of each, and waits for the work to end."""

import time
from collections import Counter
from contextlib import closing

import asyncpg

from tests.chaos.script import ORGS, Person
from tests.chaos.sender import Sender
from tests.chaos.state import keys_of

_NO_PROGRESS_SECONDS = 300
_UNFINISHED = """SELECT (SELECT count(*) FROM outbox) + (SELECT count(*) FROM index_backlog)
                      + (SELECT count(*) FROM reminders WHERE fire_at < now())
                      + (SELECT count(*) FROM bus_log
                         WHERE NOT parked AND topic ~ 'turns|comm|candidates|cleared|orders')
                      + (SELECT count(*) FROM vector_indexes
                         WHERE NOT complete OR check_from IS NOT NULL OR check_at <= now())"""


def say(text):
    print(f"{time.strftime('%H:%M:%S')} {text}", flush=True)


def count_down(remaining, what, to=0):
    """Waits for as long as the count keeps moving."""
    last, moved_at = None, time.monotonic()
    while True:
        try:
            now = remaining()
        except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
            now = last
        if now is not None and now <= to:
            return
        if now != last:
            last, moved_at = now, time.monotonic()
        if time.monotonic() - moved_at > _NO_PROGRESS_SECONDS:
            raise TimeoutError(f"Stuck with {now} {what}")
        time.sleep(0.25)


def wait_until_idle(platform):
    count_down(lambda: platform.sql(_UNFINISHED)[0][0], "rows of background work")


def wait_for_the_indexer(platform):
    """Each of its rounds starts by looking for points without a row. The round that takes the second id starts late."""
    for _ in range(2):
        wait_until_idle(platform)
        platform.sql("INSERT INTO index_backlog (id) VALUES (gen_random_uuid())")
    wait_until_idle(platform)


def _wait_for_effect(platform, turns, all_but=0):
    keys = keys_of(turns)
    handled = "SELECT count(*) FROM inbox WHERE key = ANY($1)"
    count_down(lambda: len(keys) - platform.sql(handled, keys)[0][0], "acknowledged turns that had no effect", all_but)


def play(platform, urls, script, faults=()):
    """Faults are (name, function). Each function returns once what it broke can recover."""
    size = -(-len(script.actions) // (len(faults) or 10))
    with closing(Sender(urls, platform.deployment.key)) as sender:
        # Only the first organization may call a model provider, so that both ways through the extractor are taken.
        for org in ORGS[1:]:
            sender.call(
                "PATCH", "/v1/org/settings", {"monthly_token_budget": 0}, as_person=Person(org, "ada"), role="admin"
            )
        for number in range(len(faults) or 10):
            actions = script.actions[number * size : (number + 1) * size]
            turns = [action for action in actions if action.kind == "turn"]
            sending = sender.send(actions)
            if faults:
                _wait_for_effect(platform, turns, all_but=max(len(turns) - 1, 0))
                name, inject = faults[number]
                say(f"fault {number + 1} of {len(faults)}: {name}")
                inject()
            for lane in sending:
                lane.result()
    _wait_for_effect(platform, script.turns)
    if faults:
        say(f"faults: {dict(Counter(name for name, _ in faults))}; requests sent again: {dict(sender.retries)}")
