"""Fills one person's memory straight through SQL. These rows have no vectors, so only their words find them."""

import json
from itertools import product
from uuid import uuid4

from notewell.shared.audience import space_of
from notewell.shared.memory import Scope
from notewell.shared.text.hashing import fingerprint, term_keys
from notewell.shared.text.words import terms

IN_A_SUBJECT = 10
_GROUPS = ("topics", "areas", "people", "projects")
_TOWNS = ("Leeds", "Porto", "Graz", "Lyon", "Turku", "Osaka", "Quito", "Perth", "Cork", "Bergen")
_DUTIES = tuple(product(("stores", "ships", "orders", "counts"), ("paint", "cable", "timber", "glass", "rope")))


def _insert(platform, table, records):
    columns = ", ".join(records[0])
    selected = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1)"
    platform.sql(f"INSERT INTO {table} ({columns}) {selected}", json.dumps(records, default=str))


def fill(platform, user, count):
    space = space_of(platform.org, Scope.PERSONAL, user)
    owned = {"org_id": platform.org, "space": space, "narrowed_to": ""}
    fixed = {"scope": "personal", "owner_id": user, "author_id": user, "reviewable": False, "by_agent": False}
    fixed |= {"kind": "fact", "about": "work", "status": "kept", "source": "import"}
    fixed |= {"said_at": "now", "last_said_at": "now"}
    subjects, memories = [], []
    for number in range(count):
        depot = number // IN_A_SUBJECT
        title = f"{_TOWNS[depot % len(_TOWNS)]} depot {depot}"
        if depot == len(subjects):
            named = {"grouping": _GROUPS[depot % len(_GROUPS)], "title": title, "terms": term_keys(space, terms(title))}
            subjects.append(owned | named | {"id": uuid4()})
        text = f"{title} {' '.join(_DUTIES[number % len(_DUTIES)])} under ticket QX-{number}"
        words = {"text": text, "fingerprint": fingerprint(space, text), "terms": term_keys(space, terms(text))}
        memories.append(owned | fixed | words | {"id": uuid4(), "subject_id": subjects[-1]["id"], "own_title": title})
    _insert(platform, "subjects", subjects)
    _insert(platform, "memories", memories)
    platform.sql("ANALYZE memories, subjects")
