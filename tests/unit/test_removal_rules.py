"""Who may decide on a memory, which sentences go with a deleted one, and what a fence recognises."""

from types import SimpleNamespace

import numpy as np
import pytest

from notewell.shared.caller import Caller, Via
from notewell.shared.errors import Refused
from notewell.shared.situation import Situation
from notewell.writer import fences, permissions
from notewell.writer.scrubbing import Words


def person(user, **claims):
    return Caller(via=Via.PERSON, org_id="acme", user_id=user, **claims)


CALLERS = {
    "author": person("sam"),
    "assistant": Caller(via=Via.ASSISTANT, org_id="acme", user_id="sam"),
    "assignee": person("noor"),
    "owner": person("olu", workspaces={"red": "owner"}),
    "owner elsewhere": person("eve", workspaces={"red": "member", "blue": "owner"}),
    "admin": person("ada", role="admin"),
    "curator": person("cleo", permissions=["org-memory"]),
    "key": Caller(via=Via.INTEGRATION, org_id="acme"),
}


@pytest.mark.parametrize(
    ("scope", "status", "decision", "allowed"),
    [
        ("personal", "waiting", "keep", {"author"}),
        ("personal", "kept", "done", {"author", "assistant"}),
        ("personal", "superseded", "keep", set()),
        ("personal", "retracted", "restore", set()),
        ("workspace", "kept", "retract", {"author", "assistant", "owner"}),
        ("workspace", "kept", "done", {"author", "assistant", "assignee", "owner"}),
        ("workspace", "kept", "drop", set()),
        ("org", "waiting", "keep", {"admin", "curator"}),
        ("org", "kept", "retract", {"admin", "curator"}),
    ],
)
def test_who_may_decide(scope, status, decision, allowed):
    holder = {
        "owner_id": "sam" if scope == "personal" else None,
        "workspace_id": "red" if scope == "workspace" else None,
    }
    memory = SimpleNamespace(
        scope=scope, status=status, author_id="sam", assignee_id="noor", source="chat", state="open", **holder
    )

    def may(caller):
        try:
            permissions.check_decision(Situation(caller), decision, memory)
        except Refused:
            return False
        return True

    assert {name for name, caller in CALLERS.items() if may(caller)} == allowed


@pytest.mark.parametrize(
    ("removed", "text", "left"),
    [
        ("I run the Leeds depot", "Good morning. I run the Leeds depot. Any news?", "Good morning. Any news?"),
        ("I run the Leeds depot", "As you are running the depot in LEEDS, start early.", ""),
        ("I run the Leeds depot", "Trains to Leeds leave hourly.", "Trains to Leeds leave hourly."),
        ("仓库周五盘点", "你好。仓库周五盘点。", "你好。"),
    ],
)
def test_sentences_that_carry_a_removed_memory_go_and_others_stay(removed, text, left):
    words = Words.of([removed])
    assert words.taken_out_of(text) == left
    assert any(needle in text.lower() for needle in words.needles)


def test_in_its_own_turn_one_word_is_enough_and_so_is_a_name_that_is_gone():
    assert Words.of(["I run the Leeds depot"]).taken_out_of("Leeds it is.", its_own_turn=True) == ""
    assert Words.of(["My manager is Imogen Vale"], ["Imogen"]).are_in("Ask Imogen about the rota")


def test_a_fence_knows_a_near_meaning_and_not_a_distant_one():
    ours, noise = np.random.default_rng(0).normal(size=(2, 384))
    near, distant = (fences.signature(ours + share * noise) for share in (0.3, 1.2))
    assert [fences.alike(fences.signature(ours), theirs) for theirs in (near, distant, None, b"x")] == [
        True,
        False,
        False,
        False,
    ]
