import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.gateway.limits import Capacity, Rate
from notewell.shared.errors import Refused


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 2), st.integers(1, 40)), max_size=60))
def test_no_more_passes_than_the_burst_and_the_rate_allow_and_retry_after_is_enough(asks):
    rate, now, passed = Rate(5, "requests"), 0.0, 0
    for pause, amount in asks:
        now += pause
        try:
            rate.take("acme", now, amount)
        except Refused as refused:
            now += refused.retry_after + 1e-6
            rate.take("acme", now, amount)
        passed += amount
        assert passed <= 50 + 5 * now + 1e-3


def test_capacity_is_each_holders_own_and_comes_back():
    capacity = Capacity(1, "full")
    with capacity.one("acme"), capacity.one("other"), pytest.raises(Refused):
        capacity.take("acme", 1)
    capacity.take("acme", 1)
