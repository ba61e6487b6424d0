"""The vector store as one transaction sees it: with the points that it has yet to send, and in few calls."""

from collections import defaultdict
from contextlib import suppress
from heapq import nlargest
from itertools import islice
from operator import itemgetter
from uuid import UUID

import numpy as np

from notewell.shared.errors import Unavailable
from notewell.shared.vectors.base import Neighbours, Point, Search, Vector
from notewell.shared.vectors.index import ActiveStore

NOMINATED = 24
# One call must stay well within the store's deadline.
_SEARCHES_IN_A_CALL = 16
# Points that are not sent yet are compared here one by one, which the store does far quicker.
_MOST_COMPARED_HERE = 200
_Key = tuple[frozenset[UUID], bytes]


def _key(search: Search) -> _Key:
    return frozenset(search.tenants), search.vector.tobytes()


class Points:
    """The transaction's locks keep other writers out of its spaces, so only its own points can change an answer."""

    def __init__(self, store: ActiveStore) -> None:
        self._store = store
        self._unsent: defaultdict[UUID, dict[UUID, Vector]] = defaultdict(dict)
        self._expected: dict[_Key, Search] = {}
        self._answers: dict[_Key, Neighbours] = {}

    def add(self, point: Point) -> None:
        self._unsent[point.tenant][point.id] = point.vector

    def expect(self, search: Search) -> None:
        """It will be asked along with whichever search comes first."""
        self._expected[_key(search)] = search

    async def nearest(self, search: Search) -> dict[UUID, float]:
        """Cosines by id. Raises `Unavailable`."""
        if sum(len(self._unsent[tenant]) for tenant in search.tenants) > _MOST_COMPARED_HERE:
            await self._send()
        if (key := _key(search)) not in self._answers:
            asked = {key: search} | dict(islice(self._expected.items(), _SEARCHES_IN_A_CALL - 1))
            self._answers.update(zip(asked, await self._store.nearest([*asked.values()], NOMINATED), strict=True))
            for answered in asked:
                self._expected.pop(answered, None)
        own = {i: vector for tenant in search.tenants for i, vector in self._unsent[tenant].items()}
        cosines = dict(self._answers[key]) | self.cosines(search.vector, own)
        return dict(nlargest(NOMINATED, cosines.items(), key=itemgetter(1)))

    def cosines(self, vector: Vector, others: dict[UUID, Vector]) -> dict[UUID, float]:
        """As the store would give them. A vector from before a reindex cannot be compared, and is left out."""
        model = self._store.builds.active.entry.model
        return {i: model.rescaled(float(np.dot(vector, v))) for i, v in others.items() if v.shape == vector.shape}

    async def _send(self) -> None:
        if points := [Point(i, tenant, vector) for tenant, own in self._unsent.items() for i, vector in own.items()]:
            await self._store.upsert(points)
            self._unsent.clear()
            self._answers.clear()

    async def finish(self) -> list[UUID]:
        """Sends what is left, and gives the ids that the store did not take."""
        with suppress(Unavailable):
            await self._send()
        return [point_id for own in self._unsent.values() for point_id in own]
