"""Makes commitments and waits for their reminders."""

from datetime import UTC, datetime, timedelta

from tests.support.machine import wait_until


def from_now(**offset):
    return (datetime.now(UTC) + timedelta(**offset)).isoformat()


def commit(person, text="Send the renewal quote", due_at=None, **fields):
    """Due at once, unless told otherwise."""
    return person.add(text, kind="commitment", due_at=due_at or from_now(seconds=-1), **fields)


def notices(person, at_least=0):
    wait_until(lambda: len(person("GET", "/v1/notifications")["notifications"]) >= at_least, "notifications", 60)
    return person("GET", "/v1/notifications")["notifications"]


def pending(platform, condition="true"):
    """How many of the organization's reminders have yet to fire."""
    query = f"SELECT count(*) FROM reminders JOIN memories m ON m.id = memory_id WHERE org_id = $1 AND {condition}"
    return platform.sql(query, platform.org)[0][0]


def settle(platform):
    """Returns once every due reminder has fired, lapsed or been held, so that a test can assert an absence."""
    unsettled = "fire_at <= now() AND (recheck_at IS NULL OR recheck_at <= now())"
    wait_until(lambda: not pending(platform, unsettled), "due reminders to be dealt with", 60)


def let_time_pass(platform):
    """Brings forward whatever is still set to fire."""
    platform.sql(
        "UPDATE reminders SET fire_at = now() WHERE memory_id IN (SELECT id FROM memories WHERE org_id = $1)",
        platform.org,
    )
    settle(platform)
