"""What one organization may ask of one gateway process, so that it cannot starve the others."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import Field

from notewell.shared.config import FromEnvironment
from notewell.shared.errors import Code, Refused

_BURST_SECONDS = 10
_MOST_BUCKETS = 10_000


class LimitsConfig(FromEnvironment):
    org_requests_per_second: float = Field(2000, gt=0)
    org_turns_per_second: float = Field(2000, ge=50)  # so that a burst holds a full batch
    org_open_requests: int = Field(1000, gt=0)
    org_turns_in_flight: int = Field(1000, gt=0)
    org_turns_while_stalled: int = Field(100_000, gt=0)
    body_megabytes_in_memory: int = Field(128, ge=32)


@dataclass
class Rate:
    """A token bucket for each organization, holding ten seconds' worth."""

    per_second: float
    what: str
    # When each bucket will be full again.
    _full_at: dict[str, float] = field(default_factory=dict)

    def take(self, org_id: str, now: float, amount: int = 1) -> None:
        full_at = max(self._full_at.get(org_id, now), now) + amount / self.per_second
        if (excess := full_at - now - _BURST_SECONDS) > 0:
            detail = f"This organization is over its limit of {self.per_second:g} {self.what} a second."
            raise Refused(Code.RATE_LIMITED, detail, retry_after=excess)
        if org_id not in self._full_at and len(self._full_at) >= _MOST_BUCKETS:
            self._full_at = {org: at for org, at in self._full_at.items() if at > now}
        self._full_at[org_id] = full_at


@dataclass
class Capacity:
    """How much of something each holder may have at once."""

    most: int
    detail: str
    _held: Counter[str] = field(default_factory=Counter)

    def take(self, holder: str, amount: int) -> None:
        if self._held[holder] + amount > self.most:
            raise Refused(Code.RATE_LIMITED, self.detail, retry_after=1)
        self._held[holder] += amount

    def give_back(self, holder: str, amount: int) -> None:
        self._held[holder] -= amount
        if not self._held[holder]:
            del self._held[holder]

    @contextmanager
    def one(self, holder: str) -> Iterator[None]:
        self.take(holder, 1)
        try:
            yield
        finally:
            self.give_back(holder, 1)
