"""A transaction's view of the vector store, over a store that is a dictionary."""

from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pytest

from notewell.shared.errors import Unavailable
from notewell.shared.vectors.base import Point, Search
from notewell.shared.vectors.embedders import Model
from notewell.writer.points import NOMINATED, Points

SAM, NOOR = uuid4(), uuid4()


class Store:
    builds = SimpleNamespace(active=SimpleNamespace(entry=SimpleNamespace(model=Model("exact", "", 8, scale=1))))

    def __init__(self, points=()):
        self.held, self.calls, self.is_down = {point.id: point for point in points}, 0, False

    async def upsert(self, points):
        if self.is_down:
            raise Unavailable("the store")
        self.held |= {point.id: point for point in points}

    async def nearest(self, searches, limit):
        self.calls += 1
        return [closest(self.held.values(), search)[:limit] for search in searches]


def closest(points, search):
    cosines = [(point.id, float(point.vector @ search.vector)) for point in points if point.tenant in search.tenants]
    return sorted(cosines, key=lambda found: -found[1])


def some_points(count, seed):
    vectors = np.random.default_rng(seed).normal(size=(count, 8))
    return [Point(uuid4(), (SAM, SAM, NOOR)[number % 3], vector) for number, vector in enumerate(vectors)]


@pytest.mark.parametrize("count", [30, 400])
async def test_each_search_finds_what_it_would_if_every_point_had_been_sent_and_few_calls_are_made(count):
    known, new = some_points(40, seed=1), some_points(count, seed=2)
    points = Points(store := Store(known))
    for point in new:
        points.expect(Search([point.tenant], point.vector))
    for point in new:
        search = Search([point.tenant], point.vector)
        assert await points.nearest(search) == pytest.approx(dict(closest(known, search)[:NOMINATED]))
        points.add(point)
        known.append(point)
    assert (await points.finish(), len(store.held)) == ([], len(known))
    assert store.calls <= count / 8


async def test_points_that_the_store_does_not_take_are_named():
    points, new = Points(store := Store()), some_points(3, seed=3)
    for point in new:
        points.add(point)
    store.is_down = True
    assert set(await points.finish()) == {point.id for point in new}
