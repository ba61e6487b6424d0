"""Decides whom a commitment reminds, and by whose clock."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime, time
from zoneinfo import ZoneInfo

from notewell.shared.situation import MemberEntry
from notewell.shared.text.date_clock import find_clocks, find_wait
from notewell.shared.text.date_days import Viewpoint, find_days
from notewell.shared.text.date_symbols import readings

_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[\s,.()@・]+")


def _words(name: str) -> set[str]:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    return set(_BETWEEN_WORDS.split(plain)) - {""}


def member_named(name: str, members: Mapping[str, MemberEntry]) -> str | None:
    """The one member whom the name fits, by whole words of their name or by their id. Case and accents do not count."""
    wanted = _words(name)
    fitting = [
        member_id
        for member_id, member in members.items()
        if wanted and (wanted <= _words(member.name or "") or wanted == _words(member_id))
    ]
    return fitting[0] if len(fitting) == 1 else None


def due_for_owner(due_at: datetime, text: str, zone: ZoneInfo) -> datetime:
    """A date without a time means 09:00 where the owner is. `due_at` was read from `text` by the speaker's clock."""
    viewpoint = Viewpoint(due_at.date(), ahead=True, month_first=False)
    beside_dates = (find_days(reading.symbols, viewpoint)[1] for reading in readings(text))
    if due_at.time() != time(9) or any(find_clocks(rest) or find_wait(rest) for rest in beside_dates):
        return due_at
    return due_at.replace(tzinfo=zone)
