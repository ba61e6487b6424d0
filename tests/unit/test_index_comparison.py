"""Walking Postgres and the vector index side by side."""

from uuid import UUID

from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.shared.vectors.base import FIRST_ID
from notewell.writer.index_keeper import compare

ids = st.integers(0, 40).map(lambda number: UUID(int=number))
stores = st.dictionaries(ids, st.sampled_from([UUID(int=1), UUID(int=2)]))


@settings(derandomize=True, deadline=None, database=None)
@given(stores, stores, st.integers(1, 8), st.integers(1, 8))
def test_a_walk_finds_each_difference_once_and_counts_each_row(wanted, held, size, most):
    start, differing, checked = FIRST_ID, [], 0
    while start is not None:
        pages = [sorted(item for item in side.items() if item[0] >= start)[:size] for side in (wanted, held)]
        found = compare(*pages, size, most)
        assert len(found.differing) <= most
        start, differing, checked = found.go_on_from, differing + found.differing, checked + found.checked
    assert differing == sorted(key for key in wanted | held if wanted.get(key) != held.get(key))
    assert checked == len(wanted)
