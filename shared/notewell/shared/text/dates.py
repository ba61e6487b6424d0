"""When a commitment is due, and which period a search is about. Never reads the clock of the machine."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from notewell.shared.text.date_clock import END_OF_DAY, END_OF_WORK, Clock, find_clocks, find_wait
from notewell.shared.text.date_days import Days, Mention, Viewpoint, find_days, last_working_day
from notewell.shared.text.date_symbols import Reading, may_name_a_period, readings

# Longer text is a document, and no one date in it can be trusted.
_LONGEST_TEXT = 2_000
_START_OF_WORK = Clock((time(9),), exact=False)
_DEADLINE = re.compile(r"\b(?:by|before) (?:(?:end day|on|[\d:]+|am|pm|noon) )*$")
# Words left over that change which day is meant: "the week before Friday", "the Monday after next", "the first Monday".
_UNREAD = re.compile(
    r"(?<!\d )\b(?:day|week|month) (?:before|after) #|# after next|\d th #|\d (?:day|week|month|year) (?:by )?#"
)


def due_time(phrase: str, said_at: datetime) -> datetime | None:
    """The moment that `phrase` names, in the zone of `said_at`; None if it names none, or several."""
    if said_at.tzinfo is None:
        raise ValueError("said_at must carry the speaker's time zone")
    if len(phrase) > _LONGEST_TEXT:
        return None
    for reading in readings(phrase):
        mentions, rest = find_days(reading.symbols, _viewpoint(reading, said_at, ahead=True))
        if wait := find_wait(rest):
            return (said_at.astimezone(UTC) + wait).astimezone(said_at.tzinfo)
        clocks = find_clocks(rest)
        if mentions or clocks:
            days = _deadlines(mentions, rest, said_at.date())
            if len(days) > 1 or len(clocks) > 1 or None in days or _UNREAD.search(rest):
                return None
            try:
                return _moment(next(iter(days), None), clocks[0] if clocks else _START_OF_WORK, said_at)
            except OverflowError:
                return None
    return None


def period_in(query: str, now: datetime) -> tuple[datetime, datetime] | None:
    """The period that `query` is about, from its start up to but not including its end, in the zone of `now`."""
    query = query[:_LONGEST_TEXT]
    if not may_name_a_period(query):
        return None
    for reading in readings(query):
        mentions, rest = find_days(reading.symbols, _viewpoint(reading, now, ahead=False))
        named = [mention.days for mention in mentions if mention.days and 1900 <= mention.days.first.year < 2200]
        if not named:
            continue
        first, end = min(days.first for days in named), max(days.last for days in named) + timedelta(1)
        if "since #" in rest:
            end = max(end, now.date() + timedelta(1))
        elif near := re.search(r"(?<!\d )\b(day|week|month) (before|after) #", rest):
            length = timedelta({"day": 1, "week": 7, "month": 31}[near[1]])
            first, end = (first - length, first) if near[2] == "before" else (end, end + length)
        elif len(named) == 1 and re.search(r"(?<!day )(?<!week )(?<!month )before #", rest):
            first, end = min(first, date(1970, 1, 1)) - timedelta(1), first
        return _local(first, time(), now.tzinfo), _local(end, time(), now.tzinfo)
    return None


def _viewpoint(reading: Reading, moment: datetime, ahead: bool) -> Viewpoint:
    american = reading.language == "en" and str(moment.tzinfo).startswith(("America/", "US/", "Pacific/Honolulu"))
    return Viewpoint(moment.date(), ahead, month_first=american or reading.language in ("zh", "ja"))


def _deadlines(mentions: list[Mention], rest: str, today: date) -> set[Days | None]:
    """The mentions that could be the deadline, as in "yesterday's notes for Monday's call by Friday"."""
    marked = [m for m in mentions if _DEADLINE.search(rest, 0, m.start) or rest.startswith(" by", m.end)]
    mentions = marked if len(marked) == 1 else mentions
    mentions = [m for m in mentions if m.days is None or m.days.last >= today] or mentions
    named = set({m.days and m.days[:2]: m.days for m in mentions}.values())
    # "This week's report tomorrow" names one day, as does "tomorrow, Friday".
    inmost: set[Days | None] = {
        one for one in named if one and all(d and d.first <= one.first <= one.last <= d.last for d in named)
    }
    return inmost or named


def _moment(days: Days | None, clock: Clock, said_at: datetime) -> datetime | None:
    if not clock.options or (days and days.unit in ("name", "stretch", "year")):
        return None
    zone, today = clock.zone or said_at.tzinfo, said_at.date()
    if days is None:
        today = said_at.astimezone(zone).date()
        # "EOD" said in the evening still means today.
        dates = [today, today + timedelta(1)] if clock.exact or clock.options[0] < END_OF_WORK else [today]
    elif days.unit == "weekday":
        dates = [days.first, days.first + timedelta(7)]
    else:
        dates = [last_working_day(days, today)]
    moments = [_local(day, option, zone) for day in dates for option in clock.options]
    if not clock.exact and dates == [today]:
        moments += [_local(today, later, zone) for later in (END_OF_WORK, END_OF_DAY)] + [
            said_at + timedelta(minutes=1)
        ]
    # Two times in one zone compare by the wall clock, which repeats an hour each autumn.
    upcoming = (moment for moment in moments if moment.timestamp() > said_at.timestamp())
    return next(upcoming, moments[0]).astimezone(said_at.tzinfo)


def _local(day: date, at: time, zone: tzinfo | None) -> datetime:
    """The trip through UTC moves a time that daylight saving skips to one that exists."""
    return datetime.combine(day, at, zone).astimezone(UTC).astimezone(zone)
