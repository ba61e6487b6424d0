import base64
import random
import string
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import iban, luhn
from stdnum.es import dni

from notewell.shared.memory import Category
from notewell.shared.text.secrets import find_formatted


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def found(text):
    return [(text[start:end], category) for start, end, category in find_formatted(text)]


def in_fours(number):
    return " ".join(number[at : at + 4] for at in range(0, len(number), 4))


KEYS = {
    "aws": "AKIA" + noise(16, string.ascii_uppercase),
    "github": "ghp_" + noise(36),
    "gitlab": "glpat-" + noise(20),
    "stripe": "sk_live_" + noise(99),
    "slack": "xoxb-12-34-" + noise(24),
    "model provider": "sk-proj-" + noise(120),
    "jwt": ".".join([base64.b64encode(b'{"alg":"HS256"}').decode(), noise(900), noise(43)]),
    "private key": "-----{0} RSA {2}-----\n{3}\n{3}\n-----{1} RSA {2}-----".format(
        "BEGIN", "END", "PRIVATE KEY", noise(64)
    ),
    "cut-off private key": "-----{} PRIVATE KEY-----\n{}".format("BEGIN", noise(64)),
}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize("sentence", ["Use {} for staging.", "用{}。", "(see: {})."])
def test_a_key_is_found_whole(kind, sentence):
    assert found(sentence.format(KEYS[kind])) == [(KEYS[kind], Category.SECRET)]


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("staging is Postgres, password is {}", "fake-pw-123"),
        ("My password is {}.", "swordfish"),
        ("the password for the guest wifi is {} by the way", "Fake2024!"),
        ("I changed my password to {}", "fakepw99"),
        ("DB_PASSWORD={} ./run", "fake"),
        ('{{"password": "{}"}}', "not a real one"),
        ("Mein Passwort ist {}, danke", "Falsch#1"),
        ("密码是{}，别忘了", "fake1234"),
        ("api_key: {}", "fake0fake0"),
        ("the door PIN is {}", "0000"),
        ("postgres://app:{}@db/main", "f@ke"),
        ("redis://:{}@cache", "fake"),
        ("Authorization: Bearer {}", "fake0" * 5),
    ],
)
def test_an_assigned_secret_is_found_without_its_sentence(sentence, value):
    assert found(sentence.format(value)) == [(value, Category.SECRET)]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text(string.digits, min_size=18, max_size=18), st.sampled_from([str, in_fours]))
def test_cards_and_ibans_are_found_only_with_the_right_check_digits(digits, written):
    body = "4" + digits[:14]
    check = luhn.calc_check_digit(body)
    for number in (body + check, f"DE{iban.calc_check_digits('DE00' + digits)}{digits}"):
        assert found(f"Pay with {written(number)} and tell me") == [(written(number), Category.ID)]
    assert found(f"Pay with {written(body + str((int(check) + 1) % 10))}") == []
    assert found(f"Order number {body + check} shipped") == []


@pytest.mark.parametrize(
    ("sentence", "number"),
    [
        ("mine is {}.", "-".join(["123", "45", "6789"])),
        ("soy {}", "1" * 8 + dni.calc_check_digit("1" * 8)),
        ("my passport number is {}, thanks", "X" + "0" * 8),
        ("NI number: {}", "QQ 12 34 56 C"),
    ],
)
def test_a_national_number_is_found(sentence, number):
    assert found(sentence.format(number)) == [(number, Category.ID)]


@pytest.mark.parametrize(
    "text",
    [
        "Our password is managed in Vault",
        "The password is expired. The password is wrong, and the password is 12 characters long",
        "Password policy: rotate every 90 days. Reset the password for Sam, see SEC-1234",
        "password = os.environ['DB'] or password: ${DB_PASSWORD} or password is [secret]",
        "The token is valid for 3600 seconds, and the primary key is order_id2",
        "Tickets QX-7731 and ASIA-2024, SKU APB12345678, SK-20931-BLK, order 112-4567890-1234567",
        "Call +44 20 7946 0958, (415) 555-0132, 415-555-0132 or +4915112345678",
        "From 2026-03-04 10:00 to 04.05.2026, at 1767225600000",
        "See https://example.com:8443/a@b and task-management-system-overview-2026",
    ],
)
def test_ordinary_work_text_is_left_alone(text):
    assert found(text) == []


@settings(derandomize=True, deadline=None)
@given(st.uuids(), st.binary(min_size=20, max_size=20))
def test_uuids_and_commit_hashes_are_left_alone(uuid, commit):
    assert found(f"Job {uuid} ({str(uuid).upper()}) built {commit.hex()}") == []


@pytest.mark.parametrize(
    "unit",
    ["a", "1", "1 ", "-eyJ", "-sk-", "://a:", "password is ", "password=", "token:", "BEGIN PRIVATE KEY ", "DE12 "],
)
def test_long_repetitive_text_takes_linear_time(unit):
    started = time.process_time()
    find_formatted(unit * (200_000 // len(unit)))
    assert time.process_time() - started < 3
