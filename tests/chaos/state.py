"""What a run left in Postgres, and how two runs differ."""

from collections import Counter

from notewell.shared.ids import turn_key
from tests.chaos.script import ERASED_WORD

_OUTCOME = {
    "memories": """SELECT owner_id, m.id, text, kind, status, replaced_by, state, due_at, title
                   FROM memories m JOIN subjects s ON s.id = subject_id""",
    "evidence": "SELECT speaker_id, memory_id, turn_id, quote FROM evidence",
    "passages": "SELECT user_id, id, turn_id, shelf, text FROM passages",
    "reminders fired": "SELECT user_id, memory_id, due_at FROM notifications",
    "reminders to come": "SELECT memory_id, fire_at FROM reminders",
}
_RECEIPTS = """SELECT user_id, result #>> '{receipt,turn_id}', result #>> '{receipt,outcome}',
                      jsonb_path_query_array(result, '$.receipt.steps[*].type')::text
               FROM receipts WHERE key = ANY($1)"""
POINTS = "SELECT id, space FROM memories UNION ALL SELECT id, shelf FROM passages WHERE shelf IS NOT NULL"


def keys_of(turns):
    return [turn_key(turn.person.org, turn.body["id"]) for turn in turns]


def rows(platform, query, *arguments):
    return Counter(map(tuple, platform.sql(query, *arguments)))


def outcome(platform, script):
    found = {name: rows(platform, query) for name, query in _OUTCOME.items()}
    # Whether an erased person's turn got a receipt depends on which of the two came first.
    kept = keys_of([turn for turn in script.turns if turn.person not in script.erased])
    return found | {"receipts": rows(platform, _RECEIPTS, kept)}


def differences(expected, found):
    return [
        f"{name}: {sum(some.values())} {how}, such as {sorted(some, key=str)[:3]}"
        for name in expected
        for how, some in (("missing", expected[name] - found[name]), ("extra", found[name] - expected[name]))
        if some
    ]


def gaps_in(reference):
    """A comparison proves nothing about what the fault-free run never did."""
    steps = " ".join(receipt[3] for receipt in reference["receipts"])
    done = {f"has no {step} step": step in steps for step in ("saved", "updated", "removed")}
    done |= {f"has no {name}": bool(found) for name, found in reference.items()}
    return [f"the fault-free run {gap}" for gap, is_done in done.items() if not is_done]


def erased_words(platform):
    return [f"an erased word is in {table}" for table in platform.tables_holding(ERASED_WORD)]


def index_differences(platform, held):
    return differences({"points": rows(platform, POINTS)}, {"points": Counter(held)})
