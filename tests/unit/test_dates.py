from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.shared.text.dates import due_time, period_in

LONDON = ZoneInfo("Europe/London")
WEDNESDAY = datetime(2026, 3, 4, 11, 0, tzinfo=LONDON)
MOMENTS = st.datetimes(
    datetime(2020, 1, 1),  # noqa: DTZ001
    datetime(2035, 1, 1),  # noqa: DTZ001
    timezones=st.sampled_from([LONDON, ZoneInfo("America/Santiago"), ZoneInfo("Australia/Lord_Howe")]),
    allow_imaginary=False,
)

DUE = {
    "03-04 11:20": "in 20 minutes|en 20 minutos|dans 20 minutes|20分钟后|20分後|over 20 minuten|daqui a 20 minutos",
    "03-04 13:00": "in two hours|dans 2 heures|tra due ore|两个小时后|en 2 horas|over 2 uur|d'ici 2 heures",
    "03-04 16:00": "4 pm|by 4|I'll send the rota by 4 p.m.|um 16 Uhr|à 16h|a las 4 de la tarde|下午四点|11am EST",
    "03-04 17:00": "EOD|today|by the end of the day|今日中に|en fin de journée|até o fim do dia",
    "03-05 09:00": "jueves|tomorrow|demain|amanhã|domani|morgen früh|mañana por la mañana|9am|tomorrow, Thursday"
    "|I'll send this week's report tomorrow|I'll look at 3 of them tomorrow",
    "03-05 10:00": "tomorrow at 10am|mañana a las 10|morgen om 10 uur|amanhã às 10h|domani alle 10|明天上午10点",
    "03-05 15:00": "明日の15時|明日の午後3時までに|tomorrow afternoon|morgenmiddag|demain après-midi",
    "03-06 09:00": "bis Freitag|I'll send the 3 quotes by Friday|vendredi|até sexta-feira|entro venerdì"
    "|周五前|金曜日までに|Friday the 6th|two days before Sunday|06-Mar-2026"
    "|end of the week|I'll send yesterday's notes on QX-12 for Monday's call by Friday|ik stuur het vrijdag",
    "03-06 16:30": "Friday at 4:30pm|vendredi à 16h30|Freitag um 16.30 Uhr|周五下午4点半|2026-03-06T16:30"
    "|vrijdag half 5|Friday at 30 past 4|el viernes a las 4 y media",
    "03-09 09:00": "in 3 business days|Monday|lundi prochain|el próximo lunes|in five days",
    "03-10 09:00": "next Tuesday|Tuesday next week|nächsten Dienstag|el martes de la próxima semana",
    "03-13 09:00": "下周五|来週の金曜日|next Friday|volgende week vrijdag|next week",
    "03-14 09:00": "the 14th|am 14.|le 14|dia 14|14号|14 March|March 14th|3月14日|bis 14.3.|el 14 de marzo|by 14/3",
    "03-31 09:00": "end of the month|Ende März|a fin de mes|月底|今月末|fin du mois|entro fine mese",
}


@pytest.mark.parametrize(("phrase", "due"), [(phrase, due) for due, some in DUE.items() for phrase in some.split("|")])
def test_time_words_give_the_moment_that_they_mean(phrase, due):
    assert due_time(phrase, WEDNESDAY) == datetime.fromisoformat(f"2026-{due}").replace(tzinfo=LONDON)


@pytest.mark.parametrize(
    "phrase",
    [
        *("", "soon", "I may send 3 quotes", "reviewed by 3 people", "the 3rd floor", "ship v2.5 and QX-12", "in May"),
        *(
            "Monday or Tuesday",
            "30 February",
            "at 25:00",
            "the week before Friday",
            "Monday the 12th",
            "ich bin hier",
            "快一点",
        ),
    ],
)
def test_no_time_is_guessed(phrase):
    assert due_time(phrase, WEDNESDAY) is None


def test_tomorrow_is_the_speakers_tomorrow():
    said_at = datetime(2026, 3, 4, 23, 30, tzinfo=UTC).astimezone(ZoneInfo("Asia/Tokyo"))
    assert due_time("I'll call tomorrow at 10am", said_at).isoformat() == "2026-03-06T10:00:00+09:00"


def test_the_zone_settles_whether_the_month_comes_first():
    assert due_time("by 5/6", WEDNESDAY).month == 6
    assert due_time("by 5/6", WEDNESDAY.astimezone(ZoneInfo("America/Chicago"))).month == 5


@pytest.mark.parametrize(
    ("phrase", "due"),
    [("tomorrow at 10am", "10:00:00+01:00"), ("in 24 hours", "13:00:00+01:00"), ("tomorrow 1:30am", "02:30:00+01:00")],
)
def test_the_clocks_going_forward_are_accounted_for(phrase, due):
    assert due_time(phrase, datetime(2026, 3, 28, 12, tzinfo=LONDON)).isoformat() == f"2026-03-29T{due}"


@settings(derandomize=True, deadline=None)
@given(MOMENTS, st.sampled_from(["today", "EOD", "Friday", "4 pm", "the 31st", "29 Feb", "end of the week", "tonight"]))
def test_an_open_ended_deadline_is_never_already_past(said_at, phrase):
    assert due_time(phrase, said_at).timestamp() > said_at.timestamp()


PIECES = (
    "next last 0 2 31 99 9999 0000-01-01 9999-12-31 th may friday week years ago in at by pm : . 下 周 月 日 end of the"
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(MOMENTS, st.text() | st.lists(st.sampled_from(PIECES.split())).map(" ".join))
def test_any_text_gives_an_answer_or_none(now, text):
    due, period = due_time(text, now), period_in(text, now)
    assert due is None or due.tzinfo is now.tzinfo
    assert period is None or period[0] < period[1]


@pytest.mark.parametrize(
    ("query", "first", "days"),
    [
        ("what did we say about pricing last week?", "2026-02-23", 7),
        ("la semana pasada", "2026-02-23", 7),
        ("上周的盘点", "2026-02-23", 7),
        ("yesterday", "2026-03-03", 1),
        ("on Friday", "2026-02-27", 1),
        ("in May 2023", "2023-05-01", 31),
        ("on 8 May", "2025-05-08", 1),
        ("on May 8, 2023", "2023-05-08", 1),
        ("the week before 8 May 2023", "2023-05-01", 7),
        ("in 2024", "2024-01-01", 366),
        ("two months ago", "2026-01-01", 31),
        ("vor zwei Monaten", "2026-01-01", 31),
        ("past two weeks", "2026-02-18", 15),
        ("since Monday", "2026-03-02", 3),
    ],
)
def test_a_query_gives_the_past_period_that_it_names(query, first, days):
    start = datetime.fromisoformat(first).replace(tzinfo=LONDON)
    assert period_in(query, WEDNESDAY) == (start, start + timedelta(days))


@pytest.mark.parametrize("query", ["pricing", "what may June want?", "QX-2023", "May I see the plan", "a 5 day week"])
def test_a_query_without_a_date_has_no_period(query):
    assert period_in(query, WEDNESDAY) is None
