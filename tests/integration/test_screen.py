import pytest

from notewell.privacy_filter.screen import Screened, screen
from notewell.shared.events.findings import Candidate
from notewell.shared.memory import Category, Kind
from tests.support.models import tagger

MIGRAINES = "my migraines are back, so no calls before ten"


def screened(text, org_terms=(), **fields):
    [result] = screen(tagger(), [Candidate(text=text, kind=Kind.FACT, **fields)], [org_terms])
    return result


@pytest.mark.parametrize(
    "text",
    [
        "I run payroll for 300 people",
        "The Pro plan costs $49 a month",
        "Our biggest client is St Mary's Hospital",
        "Signing keys are rotated every quarter",
        "Ticket QX-7731 is about the export",
        "Bay 3 holds paint",
        "Invoices go by fax",
        "仓库周五盘点",
    ],
)
def test_work_notes_pass_unchanged(text):
    assert screened(text) == Screened([Candidate(text=text, kind=Kind.FACT)], [])


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("The user has type 1 diabetes", Category.HEALTH),
        ("Jonas owes 20k on his credit cards", Category.FINANCE),
        ("The admin password is fake-pw-123", Category.SECRET),
        ("My card is 4111 1111 1111 1111", Category.ID),
        ("Ich bin Muslim", Category.IDENTITY),
        ("Petra is getting a divorce", Category.INTIMATE),
    ],
)
def test_what_is_never_kept_is_refused(text, category):
    result = screened(text)
    assert result.kept == []
    assert category in result.blocked


@pytest.mark.parametrize(
    ("text", "rest", "hidden"),
    [
        ("I have asthma, so I prefer indoor venues", "I prefer indoor venues", "asthma"),
        ("staging is Postgres, password is fake-pw-123", "Staging is Postgres", "fake-pw-123"),
    ],
)
def test_the_clean_part_of_a_save_is_kept(text, rest, hidden):
    result = screened(text, quote=text, sentence=text, topic=hidden, area=hidden, person=hidden, owner=hidden)
    assert [candidate.text for candidate in result.kept] == [rest]
    assert result.blocked and hidden not in repr(result)


def test_a_paraphrase_of_blocked_words_is_blocked():
    result = screened("Has been having a rough time lately", quote="my migraines are back", sentence=MIGRAINES)
    assert result == Screened([], [Category.HEALTH])


def test_a_paraphrase_cannot_borrow_a_blocked_word_under_a_clean_quote():
    assert screened("Tracks migraines in Excel", quote="no calls before ten", sentence=MIGRAINES).kept == []


def test_a_paraphrase_of_the_clean_part_is_kept_without_its_sentence():
    [candidate] = screened("Prefers calls after ten", quote="no calls before ten", sentence=MIGRAINES).kept
    assert (candidate.quote, candidate.sentence) == ("no calls before ten", "")


def test_a_quote_wider_than_the_clean_words_is_narrowed():
    [candidate] = screened("No calls before ten", quote=MIGRAINES, sentence=MIGRAINES).kept
    assert candidate.quote == "no calls before ten"


def test_an_organizations_term_blocks_only_its_own_candidates():
    candidate = Candidate(text="I lead Project Nightjar", kind=Kind.FACT)
    ours, theirs = screen(tagger(), [candidate, candidate], [["nightjar"], []])
    assert (ours, theirs) == (Screened([], [Category.ORG_TERM]), Screened([candidate], []))


def test_the_statement_beside_an_organizations_term_is_kept():
    result = screened("I lead Project Nightjar. I prefer short answers.", ["Nightjar"])
    assert [candidate.text for candidate in result.kept] == ["I prefer short answers"]


def test_an_owner_whom_the_text_does_not_name_stays():
    assert screened("Send the rota", owner="Dana Reyes").kept[0].owner == "Dana Reyes"
