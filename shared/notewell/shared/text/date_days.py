"""Finds the days that a line of symbols names. Calendar arithmetic only: no clock and no zone."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple


@dataclass(frozen=True)
class Viewpoint:
    today: date
    ahead: bool
    month_first: bool


class Days(NamedTuple):
    first: date
    last: date
    unit: str = "day"


class Mention(NamedTuple):
    """`days` is None for a date that does not exist, such as 30 February."""

    days: Days | None
    start: int
    end: int


_Match = re.Match[str]
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_STEPS = {"this": 0, "next": 1, "coming": 1, "next 2": 2, "last": -1, "past": -1}


def _shift(day: date, count: int, unit: str) -> date:
    if unit == "workday":
        for _ in range(abs(count)):
            day += (step := timedelta(1 if count > 0 else -1))
            while day.weekday() > 4:
                day += step
        return day
    if unit not in _MONTHS_IN:
        return day + timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _one(day: date) -> Days:
    return Days(day, day)


def _around(day: date, unit: str) -> Days:
    """The calendar week, month, quarter or year that holds the day. Weeks start on Monday."""
    if unit == "week":
        first = day - timedelta(day.weekday())
    elif unit in _MONTHS_IN:
        first = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    else:
        return _one(day)
    return Days(first, _shift(first, 1, unit) - timedelta(1), unit)


def _nearest(options: Iterable[tuple[int, int, int]], view: Viewpoint) -> date:
    days = []
    for option in options:
        with suppress(ValueError):
            days.append(date(*option))
    return min(day for day in days if day >= view.today) if view.ahead else max(d for d in days if d <= view.today)


def _date(year: int | None, month: int, day: int, view: Viewpoint) -> date:
    if year is not None:
        return date(year, month, day)
    # Leap days can be eight years apart.
    return _nearest(((view.today.year + offset, month, day) for offset in range(-8, 9)), view)


def _year(match: _Match, view: Viewpoint) -> int | None:
    if not (said := match["year"]):
        return None
    return int(said) if said.isdigit() else view.today.year + _STEPS[said.removesuffix(" year")]


def _named_date(match: _Match, view: Viewpoint) -> Days:
    return _one(_date(_year(match, view), int(match["month"]), int(match["day"]), view))


def _numeric_date(match: _Match, view: Viewpoint) -> Days:
    day, month = int(match["one"]), int(match["two"])
    if month > 12 or (view.month_first and day <= 12 and "." not in match[0]):
        day, month = month, day
    year = _year(match, view) if "year" in match.re.groupindex else None
    if year is not None and year < 100:
        year += 2000 if year < 70 else 1900
    return _one(_date(year, month, day, view))


def _day_of_month(match: _Match, view: Viewpoint) -> Days:
    if which := match.groupdict().get("which"):
        return _one(_shift(view.today, _STEPS[which], "month").replace(day=int(match["day"])))
    months = (_shift(view.today, offset, "month") for offset in range(-2, 3))
    return _one(_nearest(((month.year, month.month, int(match["day"])) for month in months), view))


def _weekday_and_day(match: _Match, view: Viewpoint) -> Days:
    """When weekday and number agree on no nearby day, one of them is a slip, and there is no telling which."""
    direction = 1 if view.ahead else -1
    days = (view.today + timedelta(offset * direction) for offset in (*range(93), *range(-14, 0)))
    return _one(_first(day for day in days if (day.weekday(), day.day) == (int(match["weekday"]), int(match["day"]))))


def _first(days: Iterable[date]) -> date:
    for day in days:
        return day
    raise ValueError("no such day")


def _weekday_in_week(match: _Match, view: Viewpoint) -> Days:
    monday = _around(_shift(view.today, _STEPS[match["which"]], "week"), "week").first
    return _one(monday + timedelta(int(match["weekday"])))


def _weekday(match: _Match, view: Viewpoint) -> Days:
    which, gap = match["which"], int(match["weekday"]) - view.today.weekday()
    if which in ("next", "next 2"):
        return _weekday_in_week(match, view)
    if which in ("last", "past"):
        return _one(view.today - timedelta(-gap % 7 or 7))
    if which == "coming":
        return _one(view.today + timedelta(gap % 7 or 7))
    day = view.today + timedelta(gap % 7 if view.ahead else -(-gap % 7))
    return Days(day, day, "day" if which else "weekday")


def _weekend(match: _Match, view: Viewpoint) -> Days:
    usual = 0 if view.ahead or view.today.weekday() > 4 else -1
    steps = usual if match["which"] in (None, "this", "coming") else _STEPS[match["which"]]
    sunday = _around(_shift(view.today, steps, "week"), "week").last
    return Days(sunday - timedelta(1), sunday, "weekend")


def _counted(match: _Match, view: Viewpoint) -> Days:
    groups = match.groupdict()
    backwards = groups.get("way") in ("ago", "before")
    day = _shift(view.today, int(groups.get("from") or 0), "day")
    day = _shift(day, int(match["count"]) * (-1 if backwards else 1), match["unit"])
    if weekday := groups.get("weekday"):
        return _one(_around(day, "week").first + timedelta(int(weekday)))
    # Nobody who says "two months ago" means one exact day.
    return _one(day) if view.ahead else _around(day, match["unit"])


def _stretch(match: _Match, view: Viewpoint) -> Days:
    return Days(_shift(view.today, -int(match["count"] or 1), match["unit"]), view.today, "stretch")


def _calendar_unit(match: _Match, view: Viewpoint) -> Days:
    unit = match["unit"]
    return _edge(match, _around(_shift(view.today, _STEPS[match["which"] or "this"], unit), unit), view)


def _named_month(match: _Match, view: Viewpoint) -> Days:
    from_first = Viewpoint(view.today.replace(day=1), view.ahead, view.month_first)
    first = _date(_year(match, view), int(match["month"]), 1, from_first)
    return _edge(match, _around(first, "month")._replace(unit="name"), view)


def _named_year(match: _Match, view: Viewpoint) -> Days:
    return _edge(match, _around(date(int(match["year"]), 1, 1), "year")._replace(unit="name"), view)


def _edge(match: _Match, days: Days, view: Viewpoint) -> Days:
    """A deadline at the start, middle or end of a period is one day; a search keeps the whole period."""
    if not view.ahead or not (edge := match.groupdict().get("edge")):
        return days
    last = last_working_day(days, view.today)
    return _one({"start": days.first, "mid": days.first + (last - days.first) / 2, "end": last}[edge])


def last_working_day(days: Days, today: date) -> date:
    """A week's work ends on Friday, unless that has passed. Other periods end on their last day."""
    friday = days.first + timedelta(4)
    return friday if days.unit == "week" and not friday < today <= days.last else days.last


_WHICH = "(?P<which>next 2|next|this|last|coming|past)"
_YEAR = r"(?P<year>(?:19|20)\d\d|(?:next|this|last) year)"
_DAY = r"(?:the )?(?P<day>\d\d?)(?: th)?"
_MONTH = r"M(?P<month>\d\d?)"
_WEEKDAY = r"W(?P<weekday>\d)"
_ANY_WEEKDAY = r"(?:(?:(?:next|this|coming|last) )?W\d (?:, )?)?"
_COUNT = r"(?P<count>\d{1,3}) (?P<unit>workday|day|week|month|quarter|year)"
_EDGE = "(?P<edge>start|mid|end)"
_NO_CLOCK = "(?! (?:am|pm|oclock))"
_NUMERIC = r"(?P<one>\d\d?)[./-](?P<two>\d\d?)"
_OFFSET = re.compile(rf"(?<!\S){_COUNT} (?P<way>before|after) $")

# The first rule to match a stretch of symbols takes it.
_RULES: tuple[tuple[re.Pattern[str], Callable[[_Match, Viewpoint], Days]], ...] = tuple(
    (re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), resolve)
    for pattern, resolve in (
        (rf"{_ANY_WEEKDAY}(?P<year>\d{{4}})[./-](?P<month>\d\d?)[./-](?P<day>\d\d?)", _named_date),
        (rf"{_ANY_WEEKDAY}{_NUMERIC}[./-](?P<year>\d{{4}}|\d\d)", _numeric_date),
        (rf"{_ANY_WEEKDAY}(?:^|(?<=by )|(?<=on )|(?<=W\d )|(?<=fore ))(?P<one>\d\d?)/(?P<two>\d\d?)", _numeric_date),
        (rf"{_ANY_WEEKDAY}(?P<one>\d\d?)\.(?P<two>\d\d?)\.", _numeric_date),
        (rf"{_ANY_WEEKDAY}(?<!at ){_DAY} (?:day )?{_MONTH}(?! \d\d? th)(?: (?:, |in )?{_YEAR})?", _named_date),
        (rf"{_YEAR} {_MONTH} {_DAY}(?: (?:, )?W\d)?", _named_date),
        (
            rf"{_ANY_WEEKDAY}{_MONTH} (?:, (?=\d+ th))?{_DAY}{_NO_CLOCK}(?: (?:, )?{_YEAR})?(?: (?:, )?W\d)?",
            _named_date,
        ),
        (rf"{_WEEKDAY} (?:, )?(?:the )?(?P<day>\d\d?) th(?! {_WHICH})", _weekday_and_day),
        (rf"{_WEEKDAY} (?P<day>1[3-9]|2\d|3[01])(?=$| ,| at| _)", _weekday_and_day),
        (rf"{_DAY} {_WHICH} month", _day_of_month),
        (rf"{_WHICH} month (?:on )?(?:the )?(?P<day>\d\d?) th", _day_of_month),
        (
            r"(?:the |on |(?<=by )|^)(?P<day>\d\d?) th(?! (?:\?|W\d|week|day|quarter))",
            _day_of_month,
        ),
        (rf"{_WHICH} week (?:, )?(?:on )?{_WEEKDAY}", _weekday_in_week),
        (rf"{_WEEKDAY} (?:(?:morning|afternoon|evening|,) )?{_WHICH} week", _weekday_in_week),
        (rf"{_WEEKDAY} in {_COUNT}", _counted),
        (rf"{_WEEKDAY} (?:, )?{_COUNT} (?P<way>later|ago)", _counted),
        (rf"(?:in )?{_COUNT} (?:later )?(?:on |after ){_WEEKDAY}", _counted),
        (rf"(?:D(?P<from>-?\d) )?in (?:by )?(?:next )?{_COUNT}", _counted),
        (rf"{_COUNT} (?P<way>later|ago)", _counted),
        (r"(?:past|last(?= \d)) (?:(?P<count>\d{1,3}) )?(?P<unit>day|week|month|year)", _stretch),
        (rf"(?:{_WHICH} (?:week )?)?weekend", _weekend),
        (rf"(?:{_WHICH} )?{_WEEKDAY}", _weekday),
        (r"D(-?\d)", lambda match, view: _one(view.today + timedelta(int(match[1])))),
        (r"this(?= (?:morning|afternoon|evening))", lambda _, view: _one(view.today)),
        (r"next day", lambda _, view: _one(view.today + timedelta(1))),
        (r"next workday", lambda _, view: _one(_shift(view.today, 1, "workday"))),
        (rf"{_YEAR} {_MONTH}", _named_month),
        (rf"(?:{_EDGE} |(?<=in )|(?<=last )|(?<=since )|(?=M\d+ \d{{4}})|^){_MONTH}(?: (?:, )?{_YEAR})?", _named_month),
        (rf"(?:{_EDGE} |(?=next|this|last|coming))(?:{_WHICH} )?(?P<unit>week|month|quarter|year)", _calendar_unit),
        (rf"(?:{_EDGE} |(?<=in )|(?<=since ))(?P<year>(?:19|20)\d\d)", _named_year),
    )
)


def find_days(symbols: str, view: Viewpoint) -> tuple[list[Mention], str]:
    """Each mention, and the symbols with the mentions blanked out by "#"."""
    mentions = []
    for pattern, resolve in _RULES:
        for match in pattern.finditer(symbols):
            try:
                days = resolve(match, view)
            except (ValueError, OverflowError):
                days = None
            mentions.append(Mention(days, *match.span()))
            blank = re.sub(r"morning|afternoon|evening|(\S)", lambda part: "#" if part[1] else part[0], match[0])
            symbols = symbols[: match.start()] + blank + symbols[match.end() :]
    return [_moved(mention, symbols) for mention in mentions], symbols


def _moved(mention: Mention, symbols: str) -> Mention:
    """Applies the "two days before" of "two days before Friday"."""
    offset = _OFFSET.search(symbols, 0, mention.start)
    if not (offset and mention.days and mention.days.first == mention.days.last):
        return mention
    count = int(offset["count"]) * (-1 if offset["way"] == "before" else 1)
    try:
        return Mention(_one(_shift(mention.days.first, count, offset["unit"])), offset.start(), mention.end)
    except (ValueError, OverflowError):
        return mention._replace(days=None)
