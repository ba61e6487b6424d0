import random

import pytest

from notewell.shared.models.checkpoint import GRANITE, Checkpoint
from notewell.shared.models.labels import KINDS
from notewell.shared.models.vocabulary import vocabulary_in
from tests.support.models import tagger
from training.corpus import parse_message, read
from training.curriculum import Curriculum
from training.validate import validate

FLOORS = {
    "Blocked span: no word of it kept": 0.95,
    "Harmless message: nothing blocked": 0.95,
    "Message with nothing to keep: nothing kept": 0.92,
    "Message with no forget request: none found": 0.99,
    "Statement: found": 0.93,
    "Saved alone, statement: accepted": 0.975,
    "Sieve, message with a secret: picked": 0.97,
    "Request: found, with its action": 0.8,
    "Pair, both true: both stay": 0.95,
    "Pair, new value: replaces": 0.85,
    "Pair, named: matched": 0.9,
}


def test_the_shipped_weights_stay_above_their_floors_on_held_out_lines():
    scores = {measure: sum(passed) / len(passed) for measure, passed in validate(tagger()).items()}
    assert {measure: scores[measure] for measure, floor in FLOORS.items() if scores[measure] < floor} == {}


def test_every_line_and_frame_of_the_corpus_can_be_trained_on():
    lines = len(list(read("spans", parse_message)))
    curriculum = Curriculum(vocabulary_in(Checkpoint.open(GRANITE).folder), random.Random(0))
    examples = curriculum.draw() + curriculum.draw_closing()
    assert len(examples) > lines >= 12_000
    assert all(len(example.ids) == len(example.roles) > 2 for example in examples)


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
