"""Splits a batch into transactions that can go on side by side."""

from collections import Counter
from collections.abc import Sequence

from notewell.shared.bus.consumer import Delivery
from notewell.shared.events.pipeline import Work

_MOST_LANES, _FILLS_A_LANE = 3, 24


def _person(delivery: Delivery[Work]) -> tuple[str, str | None]:
    return delivery.event.caller.org_id, delivery.event.caller.user_id


def lanes(deliveries: Sequence[Delivery[Work]]) -> list[list[Delivery[Work]]]:
    """Each person's work is in one lane, and every lane is in the batch's order.

    Those with the most to keep come first, so that their many statements run while later lanes are being embedded.
    """
    works, candidates = Counter(map(_person, deliveries)), Counter[tuple[str, str | None]]()
    for delivery in deliveries:
        candidates[_person(delivery)] += len(delivery.event.findings.candidates)
    count, placed, lane_of = min(_MOST_LANES, 1 + len(deliveries) // _FILLS_A_LANE), 0, {}
    for person, _ in candidates.most_common():
        lane_of[person] = placed * count // len(deliveries)
        placed += works[person]
    return [[d for d in deliveries if lane_of[_person(d)] == lane] for lane in dict.fromkeys(lane_of.values())]
