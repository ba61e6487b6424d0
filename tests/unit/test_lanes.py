from datetime import UTC, datetime
from uuid import uuid4

from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.shared.bus.consumer import Delivery
from notewell.shared.caller import Caller
from notewell.shared.events.findings import Candidate, Findings
from notewell.shared.events.pipeline import Inform, Work
from notewell.writer.lanes import lanes


def delivery(number, person, candidates):
    findings = Findings(candidates=[Candidate(text="I live in Berlin", kind="fact")] * candidates)
    caller = Caller(via="assistant", org_id="acme", user_id=str(person))
    return Delivery(Work(key=uuid4(), caller=caller, command=Inform(), findings=findings), datetime.now(UTC), number)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2)), min_size=20, max_size=128))
def test_all_of_a_persons_work_is_in_one_lane_in_its_order(works):
    batch = [delivery(number, *work) for number, work in enumerate(works)]
    split = lanes(batch)
    assert sum(map(len, split)) == len(batch)
    for lane in split:
        people = {one.event.caller.user_id for one in lane}
        assert lane == [one for one in batch if one.event.caller.user_id in people]


def test_a_full_batch_is_split_evenly_and_starts_with_those_who_have_something_to_keep():
    split = lanes([delivery(number, number, candidates=number % 3 == 2) for number in range(90)])
    assert [(len(lane), sum(len(one.event.findings.candidates) for one in lane)) for lane in split] == [
        (30, 30),
        (30, 0),
        (30, 0),
    ]
