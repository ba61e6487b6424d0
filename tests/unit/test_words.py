import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.shared.text.words import LONGEST_TERM, sentences, terms


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("盘点", "仓库周五盘点"),
        ("会議", "明日の会議はZoomで"),
        ("zoom", "明日の会議はZoomで"),
        ("회의", "내일 회의는 취소"),
        ("invoice", "We're INVOICING monthly"),
        ("zurich strasse", "Zürich, Straße 4"),
        ("qx-7731", "see ＱＸ－７７３１."),
        ("7731", "see QX-7731"),
        ("Priya", "Priya’s team"),
        ("equipe", "l'équipe"),
        ("отчет", "отчёты готовы"),
        ("C++", "I write C++ daily"),
        ("IT", "I work in IT"),
    ],
)
def test_a_query_shares_all_its_terms_with_the_text_it_means(query, text):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


def test_terms_keep_order_and_repeats_and_drop_function_words():
    assert terms("The depot doesn't ship QX-7731 to the depots") == ["depot", "ship", "qx-7731", "qx", "7731", "depot"]
    assert terms("und der, de la, het een") == []


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Rao paid 3.50 e.g. for tea.", "Really?!", "yes"],
        ["Ask J. Smith by 4 p.m. on Jan. 5.", "We chose plan B.", "We agreed."],
        ["i run the depot.", "can you help"],
        ["仓库周五盘点。", "好吗？", "好"],
        ["Wir liefern am 3. Mai z. B. Farbe.", "Danke."],
        ['She said "stop."', "See example.com/a.b now."],
        ["मैं ठीक हूँ।", "आप?"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    text = " ".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected


def test_a_line_break_ends_a_sentence():
    assert sentences("1. one\r\n\n two") == [(0, 6), (10, 13)]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("aB1 .!'-\n。盘é"))
def test_any_text_gives_bounded_terms_and_sentences_that_cover_it(text):
    assert all(0 < len(term) <= LONGEST_TERM for term in terms(text * 9))
    assert "".join("".join(text[start:end] for start, end in sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", ["a", ".", "a-", "a'", "a. ", "盘", " ", '."'])
def test_long_repetitive_text_takes_linear_time(unit):
    text = unit * (100_000 // len(unit)) + "x"
    started = time.process_time()
    terms(text), sentences(text)
    assert time.process_time() - started < 2


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters(codec="ascii")) | st.text("aB1 -_./:'+#"))
def test_a_word_in_another_script_does_not_change_how_plain_text_is_cut(text):
    assert terms(f"{text} 盘") == [*terms(text), "盘"]
