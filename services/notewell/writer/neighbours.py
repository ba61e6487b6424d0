"""Finds the few stored memories that a text could be about. The cost does not grow with the store."""

from collections.abc import Callable, Sequence
from uuid import UUID

from notewell.shared.audience import Reach
from notewell.shared.memory import Status
from notewell.shared.text.hashing import fingerprint, term_keys
from notewell.shared.text.words import terms
from notewell.shared.vectors.base import Vector
from notewell.writer import store
from notewell.writer.desk import Job
from notewell.writer.points import NOMINATED
from notewell.writer.stored import Stored

_MOST_TERMS, _FOR_EACH_TERM = 24, 8
_NOMINEES = f"""m.id = ANY($6::uuid[] || ARRAY(
    SELECT id FROM memories WHERE fingerprint = ANY($7)
    UNION ALL
    SELECT id FROM unnest($8::int[]) AS term,
         LATERAL (SELECT id FROM memories WHERE terms @> ARRAY[term] LIMIT {_FOR_EACH_TERM}) AS sharing
    UNION ALL
    SELECT id FROM unnest($1::uuid[]) AS own,
         unnest('{{{",".join(Status)}}}'::text[]) AS each,
         LATERAL (SELECT id FROM memories WHERE space = own AND status = each ORDER BY seq DESC LIMIT $9) AS latest
))"""


def overlap(words: Sequence[str], stored: Stored) -> float:
    ours, theirs = set(term_keys(stored.space, words)), set(stored.terms)
    return len(ours & theirs) / (len(ours | theirs) or 1)


async def nearest(
    job: Job,
    reach: Reach,
    text: str,
    vector: Vector | None,
    *,
    wanted: Callable[[Stored], bool],
    limit: int,
    floor: float = 0,
) -> tuple[list[Stored], dict[UUID, float]]:
    """The same text if stored, then the closest by meaning and by words; and the cosines that are known."""
    scores = None if vector is None else await job.desk.nearest(reach.spaces, vector)
    words = terms(text)
    prints = [fingerprint(space, text) for space in reach.spaces]
    keys = [key for space in reach.spaces for key in term_keys(space, list(dict.fromkeys(words))[:_MOST_TERMS])]
    latest = NOMINATED if scores is None else 0
    found = await store.within(job.connection, reach, _NOMINEES, list(scores or ()), prints, keys, latest)
    found = sorted(filter(wanted, found), key=lambda stored: (stored.said_at, stored.text), reverse=True)
    if scores is None:
        scores = await _scored_here(job, vector, found)
    by_meaning = sorted((s for s in found if scores.get(s.id, -1) >= floor), key=lambda s: -scores[s.id])[:limit]
    by_words = sorted((s for s in found if overlap(words, s) > 0.2), key=lambda s: -overlap(words, s))
    same = [stored for stored in found if stored.fingerprint in prints]
    chosen = (*same, *by_meaning, *by_words[: 2 if vector is not None else limit])
    return list({stored.id: stored for stored in chosen}.values()), scores


async def _scored_here(job: Job, vector: Vector | None, found: Sequence[Stored]) -> dict[UUID, float]:
    """With the vector store down, the nominees are embedded again, so that the outcome is the same."""
    if vector is None:
        return {}
    theirs = {stored.id: (await job.desk.vector_of(stored.text, stored.org_id))[0] for stored in found}
    return job.desk.points.cosines(vector, {i: other for i, other in theirs.items() if other is not None})
