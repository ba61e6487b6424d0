import random

import pytest

from notewell.shared.models.labels import KINDS
from tests.support.models import tagger
from training.augment import Messages
from training.corpus import parse_message, parse_pairs, read
from training.pairs import Pairs
from training.validate import validate

FLOORS = {
    "Blocked span: no word of it kept": 0.97,
    "Harmless message: nothing blocked": 0.95,
    "Message with nothing to keep: nothing kept": 0.95,
    "Message with no forget request: none found": 0.99,
    "Statement: found": 0.92,
    "Saved alone, statement: accepted": 0.975,
    "Sieve, message with a secret: picked": 0.97,
    "Request: found, with its action": 0.8,
    "Pair, both true: both stay": 0.95,
    "Pair, new value: replaces": 0.75,
}


def test_the_shipped_weights_stay_above_their_floors_on_held_out_lines():
    scores = {measure: sum(passed) / len(passed) for measure, passed in validate(tagger()).items()}
    assert {measure: scores[measure] for measure, floor in FLOORS.items() if scores[measure] < floor} == {}


def test_every_line_and_frame_of_the_corpus_can_be_trained_on():
    corpus, rng = list(read("spans", parse_message)), random.Random(0)
    assert len(corpus) >= 12_000
    assert len(Messages(corpus, rng).draw()) > len(corpus)
    assert all(pair.stored and pair.later for pair in Pairs(list(read("pairs", parse_pairs)), corpus, rng).draw())


def test_a_line_gives_its_text_and_spans():
    message = parse_message("Ask [[r:Ana]],\\n<fact work>[[x:she]] runs QA</fact>.")
    [span] = message.spans()
    assert message.text == "Ask Ana,\nshe runs QA."
    assert [(run.text, run.mark) for run in span] == [("she", "x"), (" runs QA", "none")]
    assert span[0].label in KINDS


@pytest.mark.parametrize("line", ["<fact me>open", "<fact>no about</fact>", "<ask><health>x</health></ask>", "[[q:x]]"])
def test_a_malformed_line_is_refused(line):
    with pytest.raises(ValueError):
        parse_message(line)
