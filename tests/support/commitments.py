"""Makes commitments and waits for their reminders."""

from datetime import UTC, datetime, timedelta

from tests.support.machine import wait_until

SUBJECT = "00000000-0000-0000-0000-000000000000"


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


async def add_commitments(pool, org_id, count, start, spread):
    """For 1,000 people, due at random within `spread`, which begins `start` from now."""
    await pool.execute(
        "INSERT INTO subjects VALUES ($1, '', $1, '', 'areas', 'Work', '{}') ON CONFLICT DO NOTHING", SUBJECT
    )
    await pool.execute(
        """WITH made AS (
               INSERT INTO memories (id, org_id, scope, space, owner_id, narrowed_to, reviewable, text, fingerprint,
                                     terms, kind, about, status, subject_id, own_title, source, author_id, by_agent,
                                     said_at, last_said_at, state, due_at)
               SELECT gen_random_uuid(), $1, 'personal', md5($1 || person)::uuid, person, '', false, 'Send the quote',
                      gen_random_uuid(), '{}', 'commitment', 'work', 'kept', $5, '', 'hand', person, false,
                      now(), now(), 'open', now() + $3::interval + random() * $4::interval
               FROM generate_series(1, $2) AS n, concat('person-', n % 1000) AS person
               RETURNING id, due_at)
           INSERT INTO reminders (memory_id, id, fire_at) SELECT id, gen_random_uuid(), due_at FROM made""",
        *(org_id, count, start, spread, SUBJECT),
    )
