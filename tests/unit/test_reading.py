import re

import numpy as np
import pytest

from notewell.extractor.own_words import own_words
from notewell.privacy_filter.org_terms import mentions
from notewell.shared.models import labels
from notewell.shared.models.reading import decode
from notewell.shared.models.wording import tidy


def spans(*tokens):
    """Decodes tokens given as (characters, the chance of each label)."""
    text, offsets = "", []
    scores = np.full((len(tokens), labels.COLUMNS), -12, np.float32)
    scores[:, labels.CUT] = -1
    for row, (characters, chances) in enumerate(tokens):
        offsets.append((len(text), len(text) + len(characters)))
        text += characters
        for label, chance in chances.items():
            scores[row, labels.LABELS.index(label)] = np.log(chance)
    return [(span.label, text[span.start : span.end]) for span in decode(text, offsets, scores).spans]


FACT, NONE = {"fact": 1}, {"none": 1}


def test_a_span_never_ends_inside_a_word():
    assert spans(("I", FACT), (" run", FACT), (" Le", FACT), ("e", FACT), ("ds", NONE), (" ok", NONE)) == [
        ("fact", "I run Leeds")
    ]


def test_doubt_between_kinds_does_not_lose_a_statement():
    torn = {"fact": 0.36, "entity": 0.34, "none": 0.3}
    assert spans(*((word, torn) for word in ("Ana", " is", " our", " new", " vet"))) == [("fact", "Ana is our new vet")]


def test_one_alarming_word_blocks_its_statement():
    doubtful = {"fact": 0.55, "health": 0.45}
    assert spans(("I'm", FACT), (" a", FACT), (" deaf", doubtful), (" chef", FACT)) == [("health", "I'm a deaf chef")]


def test_a_doubtful_statement_that_runs_on_from_blocked_words_is_blocked():
    rest = ((word, {"fact": 0.9, "health": 0.1}) for word in (" is", " a", " long", " stay", " away", " again"))
    assert {label for label, _ in spans(("Her", {"health": 1}), (" leave", {"health": 1}), *rest)} == {"health"}


@pytest.mark.parametrize(
    "block", ["```py\nmarker\n```", "~~~\nmarker\n~~~", "> marker\n> marker", "<document id=1>marker</document>"]
)
def test_blanking_a_block_keeps_every_offset(block):
    message = f"Before\n{block}\nafter"
    text, [(start, end)] = own_words(message)
    assert (len(text), message[start:end]) == (len(message), block)
    assert re.fullmatch(r'Before\s+"…"\s+after', text)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("we use  Jira\n(cloud", "We use Jira (cloud)"),
        ("iPhones are issued", "iPhones are issued"),
        ('sign off with "Best', 'Sign off with "Best"'),
        ("(I sit in Oslo", "I sit in Oslo"),
    ],
)
def test_tidying(words, text):
    assert tidy(words) == text


@pytest.mark.parametrize(
    ("text", "term", "found"),
    [
        ("the NIGHT-JAR's budget", "night jar", True),
        ("Ｃａｆé plans", "cafe", True),
        ("two mergers", "merger", True),
        ("关于夜鹰项目", "夜鹰", True),
        ("a party", "art", False),
        ("anything", " ", False),
        ("we use C++ here", "c++", True),
    ],
)
def test_an_organizations_terms_match_as_whole_words(text, term, found):
    assert mentions(text, [term]) is found
