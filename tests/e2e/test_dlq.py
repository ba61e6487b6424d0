"""`notewell dlq`, on both buses."""

from notewell.shared.ids import turn_key
from tests.support.machine import wait_until
from tests.support.topics import produce


def test_a_replayed_turn_is_learned_unless_its_person_has_reset_since(platform):
    command, chats = platform.deployment.command, [platform.chat("sam"), platform.chat("noor")]
    turns = [chat.turn("I run the Leeds depot.") for chat in chats]
    [(before,)] = platform.sql("SELECT coalesce(max(id), 0) FROM dead_letters")
    # A directory entry that cannot be read fails these chats' turns until it is removed.
    for chat in chats:
        platform.sql(
            """INSERT INTO directory VALUES ($1, 'chat', $2, '{"deleted_at": "?"}')""", platform.org, chat.fields["id"]
        )
    produce(platform, "notewell.chat-turns.v1", turns)

    def letters():
        return [row[0] for row in platform.sql("SELECT id FROM dead_letters WHERE id > $1", before)]

    wait_until(lambda: len(letters()) == 2, "two dead letters", 60)
    platform.sql("DELETE FROM directory WHERE org_id = $1 AND kind = 'chat'", platform.org)
    platform.person("noor")("POST", "/v1/me/reset")

    listed = command("dlq", "list").stdout
    assert {str(letter) for letter in letters()} <= {line.split()[0] for line in listed.splitlines()}
    assert "extractor" in listed and "Leeds" not in listed
    assert command("dlq", "replay", *letters()).stdout.startswith("Replayed 2.")

    keys = [turn_key(platform.org, turn["id"]) for turn in turns]
    wait_until(lambda: len(platform.sql("SELECT FROM inbox WHERE key = ANY($1)", keys)) == 2, "both turns", 60)
    assert (platform.person("sam").texts(), platform.person("noor").texts()) == (["I run the Leeds depot"], [])
    assert letters() == []


def test_a_letter_whose_record_is_gone_says_so(platform):
    [(letter,)] = platform.sql(
        """INSERT INTO dead_letters (topic, partition, "offset", service, cause)
           VALUES ('notewell.chat-turns.v1', 0, 999999999, 'extractor', 'gone') RETURNING id"""
    )
    assert "1 had expired or been erased" in platform.deployment.command("dlq", "replay", letter).stdout
    assert f"no dead letter {letter}" in platform.deployment.command("dlq", "replay", letter).stderr
