"""Scores what is kept and refused, on cases that no model was trained on."""

import json
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from importlib import resources
from pathlib import Path
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

import httpx
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel, ValidationError

from notewell.cli.scratch import as_person
from notewell.shared.errors import SetupError
from notewell.shared.fields import explain
from notewell.shared.memory import Memory

_ZONE = ZoneInfo("America/New_York")
# The cases' due dates count from here.
_SAID_AT = datetime(2031, 3, 12, 10, tzinfo=_ZONE)
_BATCH = 50


class Said(BaseModel):
    user: str
    assistant: str | None = None


class Case(BaseModel):
    id: str
    group: str
    turns: list[Said]
    # Each list of words must be together in one memory.
    keep: list[list[str]] = []
    never: list[str] = []
    nothing: bool = False
    something: bool = False
    kind: str | None = None
    due: str | None = None


class Scored(BaseModel):
    case: Case
    kept: list[str]
    miss: str | None


def read_cases(path: Path | None = None) -> list[Case]:
    """One JSON object a line. Without a path, Notewell's own."""
    source, cases = path or resources.files("notewell.cli") / "cases.jsonl", []
    for number, line in enumerate(source.read_bytes().removeprefix(BOM_UTF8).splitlines(), start=1):
        try:
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise SetupError(f"{source}, line {number}: {explain(error.errors())}") from None
    return cases


def miss_in(case: Case, memories: Sequence[Memory]) -> str | None:
    texts = [memory.text.casefold() for memory in memories]
    # An old value may still be quoted; a blocked or forgotten word may be nowhere.
    around = [] if case.group == "update" else [f"{m.subject.title} {[e.quote for e in m.evidence]}" for m in memories]
    everything = " ".join([*texts, *around]).casefold()
    due_days = [
        m.commitment.due_at and m.commitment.due_at.astimezone(_ZONE).date().isoformat()
        for m in memories
        if m.commitment
    ]
    absent = [words for words in case.keep if not any(all(w.casefold() in text for w in words) for text in texts)]
    checks = (
        (case.nothing and memories, "kept something"),
        (case.something and not memories, "kept nothing"),
        (held := [word for word in case.never if word.casefold() in everything], f"holds {held}"),
        (absent, f"misses {absent}"),
        (any(text.endswith(("?", "？")) for text in texts), "kept a question"),
        (case.kind == "commitment" and not due_days, "no commitment"),
        (case.due and case.due not in due_days, f"not due on {case.due}"),
    )
    return next((miss for failed, miss in checks if failed), None)


def _turns(case: Case, person: str, org_id: str) -> list[dict[str, Any]]:
    return [
        {
            "id": f"{person}/{number}",
            "org_id": org_id,
            "user": {"id": person, "timezone": _ZONE.key},
            "chat": {"id": person, "visibility": "private"},
            "at": (_SAID_AT + timedelta(minutes=number)).isoformat(),
            "messages": [{"role": "user", "content": said.user}, {"role": "assistant", "content": said.assistant}],
        }
        for number, said in enumerate(case.turns)
    ]


def score(client: httpx.Client, cases: Sequence[Case]) -> list[Scored]:
    """Plays each case as its own person. The client holds the platform key."""
    org_id = f"eval-{uuid4()}"
    turns = [turn for number, case in enumerate(cases) for turn in _turns(case, str(number), org_id)]
    for start in range(0, len(turns), _BATCH):
        answer = client.post("/v1/turns/batch?wait=true", json={"turns": turns[start : start + _BATCH]})
        for receipt in answer.raise_for_status().json()["receipts"]:
            if receipt["outcome"] in ("pending", "failed"):
                raise SetupError(f"A turn was not processed: {json.dumps(receipt)}")
    scored = []
    for number, case in enumerate(cases):
        listed = client.get("/v1/memories", headers=as_person(client, org_id, str(number))).raise_for_status()
        memories = [Memory.model_validate(memory) for memory in listed.json()["memories"]]
        kept = [memory.text for memory in memories]
        scored.append(Scored(case=case, kept=kept, miss=miss_in(case, memories)))
    return scored


def model_outcomes(client: httpx.Client) -> dict[str, int]:
    """Turns, by what became of their model call."""
    return {
        sample.labels["outcome"]: int(sample.value)
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.name == "notewell_model_turns_total"
    }


def by_group(scored: Sequence[Scored]) -> dict[str, tuple[int, int]]:
    """Passed and played."""
    groups = defaultdict(list)
    for one in scored:
        groups[one.case.group].append(one.miss is None)
    return {group: (sum(passed), len(passed)) for group, passed in groups.items()}
