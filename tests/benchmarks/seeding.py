"""Fills a stopped `notewell serve` in bulk, with real texts and their real vectors."""

from datetime import UTC, datetime
from uuid import UUID, uuid4

import asyncpg

from notewell.cli.postgres import embedded_postgres
from notewell.shared.audience import space_of
from notewell.shared.memory import Scope
from notewell.shared.models.embedder import LocalEmbedder
from notewell.shared.text.hashing import term_keys
from notewell.shared.text.words import terms
from notewell.shared.vectors.base import Point
from notewell.shared.vectors.edge import EdgeCollection
from tests.support.machine import CACHE
from tests.support.platform import run_alone

_IN_A_SUBJECT = 20
_FIXED = {
    "scope": "personal",
    "narrowed_to": "",
    "reviewable": False,
    "kind": "fact",
    "about": "work",
    "source": "hand",
}


def seed(deployment, data, org, people, statements):
    """`people` maps each person's id to how many memories they get. The server is restarted around it."""
    server = deployment.processes["serve"]
    server.stop()
    vectors, _ = LocalEmbedder.load(CACHE).embed(statements)
    with embedded_postgres(data / "postgres", CACHE) as dsn:
        run_alone(_seed(dsn, data, org, people, list(zip(statements, map(terms, statements), vectors, strict=True))))
    server.start()
    server.wait_until_ready()


async def _seed(dsn, data, org, people, known):
    connection, now = await asyncpg.connect(dsn), datetime.now(UTC)
    [index_id] = [path.name for path in (data / "vectors").iterdir()]
    collection = EdgeCollection(data / "vectors", 60, UUID(index_id), len(known[0][2]))
    await collection.prepare()
    await connection.execute("SET synchronous_commit = off")
    for offset, (person, count) in enumerate(people.items()):
        space, rows, points = space_of(org, Scope.PERSONAL, person), [], []
        subjects = [(uuid4(), org, space, "", "topics", f"Topic {n}", []) for n in range(-(-count // _IN_A_SUBJECT))]
        for number in range(count):
            text, words, vector = known[(offset * 37 + number) % len(known)]
            subject, memory_id = subjects[number // _IN_A_SUBJECT], uuid4()
            rows.append(
                _FIXED
                | {"id": memory_id, "org_id": org, "space": space, "owner_id": person, "author_id": person}
                | {"text": text, "fingerprint": memory_id, "terms": term_keys(space, words), "status": "kept"}
                | {"subject_id": subject[0], "own_title": subject[5], "by_agent": False}
                | {"said_at": now, "last_said_at": now}
            )
            points.append(Point(memory_id, space, vector))
        columns = ["id", "org_id", "space", "narrowed_to", "grouping", "title", "terms"]
        await connection.copy_records_to_table("subjects", records=subjects, columns=columns)
        await connection.copy_records_to_table("memories", records=[[*r.values()] for r in rows], columns=[*rows[0]])
        await collection.upsert(points)
    collection.close()
    await connection.execute("VACUUM ANALYZE")
    await connection.close()
