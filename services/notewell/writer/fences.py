"""Keeps work that is older than a removal from undoing it."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from notewell.shared.vectors.base import Vector
from notewell.writer.desk import Job
from notewell.writer.stored import Stored

# The share of signs on which two vectors agree when their cosine is about 0.82.
_SAME_MEANING = 0.8


def signature(vector: Vector | None) -> bytes | None:
    """One bit for each dimension: enough to know a rewording, and no text."""
    return None if vector is None else np.packbits(vector > 0).tobytes()


def alike(ours: bytes | None, theirs: bytes | None) -> bool:
    if not ours or not theirs or len(ours) != len(theirs):
        return False
    differing = (int.from_bytes(ours) ^ int.from_bytes(theirs)).bit_count()
    return 1 - differing / (8 * len(ours)) >= _SAME_MEANING


async def put_up(job: Job, removed: Sequence[Stored], at: datetime) -> None:
    signatures = [signature((await job.desk.vector_of(memory.text, memory.org_id))[0]) for memory in removed]
    await job.connection.execute(
        "INSERT INTO fences SELECT $1, *, $5 FROM unnest($2::uuid[], $3::uuid[], $4::bytea[])",
        job.work.caller.org_id,
        [memory.space for memory in removed],
        [memory.fingerprint for memory in removed],
        signatures,
        at,
    )


async def stops(job: Job, new: Stored, vector: Vector | None) -> bool:
    rows = await job.connection.fetch(
        "SELECT fingerprint, signature FROM fences WHERE space = $1 AND at >= $2", new.space, job.received_at
    )
    ours = signature(vector) if rows else None
    return any(row[0] == new.fingerprint or alike(ours, row[1]) for row in rows)
