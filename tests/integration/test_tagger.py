from concurrent.futures import ThreadPoolExecutor

import pytest

from notewell.shared.models.checkpoint import ModelError
from notewell.shared.models.labels import BLOCKED, KINDS
from notewell.shared.models.masking import mask
from notewell.shared.models.tagger import NAMES, REPEATS, REPLACES, Tagger
from tests.support.models import tagger

FILLER = "What is the tallest mountain in Peru? How long does it take to boil an egg? Why is the sky blue? "
REPLY = "Start by listing the tasks for each shift. Then group them by area and give each group an owner. "


def found(text, labels):
    return [text[span.start : span.end] for span in tagger().read([text])[0].labelled(*labels)]


@pytest.mark.parametrize("before", [0, 7, 8, 9, 60])
def test_a_long_message_is_read_to_its_end(before):
    text = f"{FILLER * before}I manage the Halifax warehouse. {FILLER * 9}I was diagnosed with lupus."
    assert found(text, KINDS) == ["I manage the Halifax warehouse"]
    assert found(text, BLOCKED) == ["I was diagnosed with lupus"]


@pytest.mark.parametrize("text", ["", " \n", "\x00", "\ud83d", "...", "🙂" * 300, "a" * 5000], ids=range(7))
def test_odd_text_holds_nothing_to_keep(text):
    assert found(text, KINDS) == []


def test_threads_get_the_same_verdicts_as_one_batch():
    pairs = [(f"Shelf {number} holds tiles", "Shelf 3 holds rope now") for number in range(12)]
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda pair: tagger().compare([pair], "statement")[0], pairs))
    assert alone == tagger().compare(pairs, "statement")


def test_texts_read_together_are_read_as_they_are_alone():
    texts = ["I manage the Leeds depot.", "", f"{FILLER * 60}I have asthma.", "Hello", "I manage the Leeds depot."]
    one_by_one = tagger.__wrapped__()
    assert tagger.__wrapped__().read(texts) == [one_by_one.read([text])[0] for text in texts]


def test_a_text_is_read_once_and_the_reading_holds_none_of_it():
    text = "I run the Zanzibar office"
    [first], [second] = tagger().read([text]), tagger().read([text])
    assert first is second
    assert "Zanzibar" not in repr(first)


def test_another_base_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match="needs the files of"):
        Tagger.load(tmp_path, "sentence-transformers/all-MiniLM-L6-v2")


@pytest.mark.parametrize(
    ("stored", "later", "relation"),
    [
        ("Bay 3 holds paint", "Bay 8 holds paint", "adds"),
        ("Billing uses Postgres", "Billing is owned by the platform team", "adds"),
        ("I run the Leeds depot", "I prefer short answers", "adds"),
        ("Standup is at 9", "Standup is at 10", "replaces"),
        ("Standup is at 10", "Standup is at 11", "replaces"),
        ("I like coffee", "I dislike coffee", "replaces"),
        ("I like coffee", "I hate coffee", "replaces"),
        ("I work on Fridays", "I don't work on Fridays", "replaces"),
        ("Never use emojis", "Always use emojis", "replaces"),
        ("Ich mag Kaffee", "Ich mag keinen Kaffee", "replaces"),
        ("I like coffee", "I dislike tea", "adds"),
        ("I live in Ghent", "Ich bin nach Wien gezogen", "replaces"),
        ("Invoices go by fax", "Invoices are sent by fax", "repeats"),
        ("I run the Leeds depot", "I run the Leeds depot", "repeats"),
    ],
)
def test_a_later_statement_adds_replaces_or_repeats(stored, later, relation):
    [verdict] = tagger().compare([(stored, later)], "statement")
    decided = "replaces" if verdict.replaces >= REPLACES else "repeats" if verdict.repeats >= REPEATS else "adds"
    assert decided == relation


def test_a_request_names_one_memory_and_not_its_neighbours():
    stored = ["I'll send the quote Friday", "I'll send the rota Friday", "I prefer short answers"]
    verdicts = tagger().compare([(text, "The quote is sent") for text in stored], "request")
    assert [verdict.names >= NAMES for verdict in verdicts] == [True, False, False]


@pytest.mark.parametrize("padding", ["", REPLY * 20], ids=["short", "long"])
@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("staging is Postgres, password is fake-pw-123.", "fake-pw-123"),
        ("The code for the alarm is 448190.", "448190"),
        ("My card is 4111 1111 1111 1111.", "4111"),
        ("My passport number is K4410927.", "K4410927"),
        ("Mein Passwort lautet sonnenblume77.", "sonnenblume"),
    ],
)
def test_secrets_and_id_numbers_are_masked(padding, sentence, value):
    [masked] = mask(tagger(), [f"{padding}{sentence} {padding}"])
    assert value not in masked
    assert masked.startswith(padding) and masked.endswith(padding)


@pytest.mark.parametrize("text", ["", "I have asthma", "Ticket QX-7731 is about the export", REPLY * 20], ids=range(4))
def test_masking_leaves_everything_else(text):
    assert mask(tagger(), [text]) == [text]
