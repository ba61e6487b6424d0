"""The SQL of daily suggestions: runs, and the archived chats that a reader has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby
from uuid import UUID

from notewell.shared.events.inbound import Chat
from notewell.shared.postgres import Database
from notewell.shared.text.passages import LONGEST_PASSAGE

LOOKS_BACK = timedelta(days=30)
RETENTION = (("suggestion_runs", "at", timedelta(days=90)), ("chats_seen", "at", LOOKS_BACK + timedelta(days=1)))
PAGE = 500
_MOST_TURNS, _MOST_PASSAGES_A_TURN = 30, 40


@dataclass(frozen=True)
class Run:
    id: UUID
    org_id: str
    # None for the organization.
    user_id: str | None
    attempts: int
    sent: list[UUID]

    @property
    def for_org(self) -> bool:
        return self.user_id is None


@dataclass(frozen=True)
class Unseen:
    """What one person has said in one chat, after `seen` and up to `last`."""

    user_id: str
    # Each way in which its turns described the chat.
    views: list[Chat]
    seen: int
    last: int
    received_at: datetime

    @property
    def chat(self) -> Chat:
        return self.views[0]


@dataclass(frozen=True)
class ArchivedTurn:
    # As (role, text).
    messages: list[tuple[str, str]]
    said_at: datetime
    received_at: datetime


async def add_daily_runs(database: Database, day: date) -> None:
    """For everyone who has them on. The unique indexes make it one a day, however many replicas try."""
    await database.execute(
        """INSERT INTO suggestion_runs (org_id, user_id, day, on_request)
           SELECT org_id, id, $1, false FROM directory
           WHERE data -> 'settings' ->> 'daily_suggestions' = 'true' AND kind IN ('org', 'member') ORDER BY 1, 2
           ON CONFLICT DO NOTHING""",
        day,
    )


async def take_run(database: Database, now: datetime, until: datetime) -> Run | None:
    row = await database.fetchrow(
        """UPDATE suggestion_runs SET taken_until = $2, attempts = attempts + 1
           WHERE id = (SELECT id FROM suggestion_runs WHERE state = 'pending' AND taken_until <= $1
                       ORDER BY on_request DESC, at LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING id, org_id, nullif(user_id, ''), attempts, sent""",
        now,
        until,
    )
    return Run(*row) if row else None


async def keep_run(database: Database, run: Run, until: datetime) -> bool:
    """Records what was sent. False once another replica has taken the run over, or its reader was erased."""
    kept = await database.execute(
        "UPDATE suggestion_runs SET taken_until = $3, sent = $4 WHERE id = $1 AND attempts = $2 AND state = 'pending'",
        *(run.id, run.attempts, until, run.sent),
    )
    return kept == "UPDATE 1"


async def end_run(
    database: Database, run: Run, state: str, reason: str | None = None, read: Sequence[Unseen] = (), suggested: int = 0
) -> None:
    await database.execute(
        """WITH seen AS (
               INSERT INTO chats_seen (org_id, user_id, chat_id, by_org, seq)
               SELECT $6, user_id, chat_id, $7, seq
               FROM unnest($8::text[], $9::text[], $10::bigint[]) AS r (user_id, chat_id, seq)
               WHERE EXISTS (SELECT FROM passages p WHERE (p.org_id, p.user_id, p.chat_id) = ($6, r.user_id, r.chat_id))
               ON CONFLICT (org_id, user_id, chat_id, by_org) DO UPDATE SET seq = excluded.seq, at = now())
           UPDATE suggestion_runs SET state = $2, reason = $3, chats = $4, suggested = $5, sent = '{}' WHERE id = $1""",
        *(run.id, state, reason, len({unseen.chat.id for unseen in read}), suggested, run.org_id, run.for_org),
        [unseen.user_id for unseen in read],
        [unseen.chat.id for unseen in read],
        [unseen.last for unseen in read],
    )


def _open_to(run: Run) -> str:
    return "p.for_org" if run.for_org else "p.for_person"


async def unseen_chats(database: Database, run: Run, since: datetime, before: int | None) -> list[Unseen]:
    """A page of them, the latest first."""
    rows = await database.fetch(
        f"""SELECT p.user_id, jsonb_agg(DISTINCT p.chat), coalesce(s.seq, 0), max(p.seq), max(p.received_at)
            FROM passages p LEFT JOIN chats_seen s
              ON (s.org_id, s.user_id, s.chat_id, s.by_org) = (p.org_id, p.user_id, p.chat_id, $2::text IS NULL)
            WHERE p.org_id = $1 {"" if run.for_org else "AND p.user_id = $2"} AND p.role = 'user' AND {_open_to(run)}
              AND p.received_at > $3 AND p.seq > coalesce(s.seq, 0)
            GROUP BY p.user_id, p.chat_id, s.seq HAVING $4::bigint IS NULL OR max(p.seq) < $4
            ORDER BY max(p.seq) DESC LIMIT {PAGE}""",
        *(run.org_id, run.user_id, since, before),
    )
    return [Unseen(row[0], [Chat.model_validate(view) for view in row[1]], *row[2:]) for row in rows]


async def turns_of(database: Database, run: Run, unseen: Unseen, since: datetime) -> list[ArchivedTurn]:
    """The latest, oldest first. Not one so long that it is a document, nor one whose memory was retracted."""
    rows = await database.fetch(
        f"""SELECT turn_id, role, text, said_at, received_at FROM passages
            WHERE org_id = $1 AND turn_id = ANY(ARRAY(
                SELECT turn_id FROM passages p
                WHERE (org_id, user_id, chat_id) = ($1, $2, $3) AND role = 'user' AND {_open_to(run)}
                  AND seq > $4 AND seq <= $5 AND received_at > $6
                  AND NOT EXISTS (SELECT FROM evidence e JOIN memories m ON m.id = e.memory_id
                                  WHERE (e.org_id, e.turn_id) = ($1, p.turn_id) AND m.status = 'retracted')
                GROUP BY turn_id HAVING count(*) <= {_MOST_PASSAGES_A_TURN} ORDER BY max(seq) DESC LIMIT {_MOST_TURNS}))
            ORDER BY seq""",
        *(run.org_id, unseen.user_id, unseen.chat.id, unseen.seen, unseen.last, since),
    )
    turns = [list(passages) for _, passages in groupby(rows, key=lambda row: row["turn_id"])]
    return [
        ArchivedTurn(_messages([(p["role"], p["text"]) for p in turn]), turn[0]["said_at"], turn[0]["received_at"])
        for turn in turns
    ]


def _messages(passages: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Whole again, since a message's opening says whether the rest is pasted. A short passage ends its message."""
    return [
        (role, "".join(text if len(text) >= LONGEST_PASSAGE // 2 else f"{text}\n" for _, text in pieces).rstrip("\n"))
        for role, pieces in groupby(passages, key=lambda passage: passage[0])
    ]
