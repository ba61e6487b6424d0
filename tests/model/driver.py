"""What the state machine needs to talk to the product and to judge its answers."""

import json
import re
from collections import Counter
from itertools import product

from tests.model.rules import ADMIN, MUST, TOKENS, Home, Statement, World

MARKER = re.compile(r"[a-z]{6}wick", re.IGNORECASE)
_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprtvz", "aeiou")]
# Unrelated things, so that one statement seldom seems to replace or repeat another.
_GOODS = re.findall(
    r"\w+",
    """paper coffee timber steel glass cable paint tyre ladder helmet printer carpet laptop battery cement label
    pallet uniform camera lamp desk rope brick ink sensor pump valve filter crate tape foam wool copper gravel
    fence drill boiler mirror bicycle cheese flour candle towel basket piano tent engine magnet""",
)
_FRAMES = ("Our {} supplier is {}", "We buy our {} from {}", "The {} contract is with {}")


def markers_in(answer):
    return {word.capitalize() for word in MARKER.findall(answer if isinstance(answer, str) else json.dumps(answer))}


def home_of(memory):
    owner = memory["owner_id"] if memory["scope"] == "personal" else None
    return Home(memory["scope"], owner, memory["workspace_id"], memory["agent_id"], memory["project_id"])


def pick(things, number):
    """Counting from the latest, since Hypothesis favours small numbers."""
    return things[-1 - number % len(things)] if things else None


class Driver:
    """One organization. All of them use the same ids for people and chats, so earlier ones are the other tenants."""

    def __init__(self, platform, tally: Counter, marker_numbers):
        self.platform, self.tally, self.world = platform, tally, World()
        self._people, self._key, self._numbers = {}, None, marker_numbers

    def person(self, user, also_in=None):
        if (user, also_in) not in self._people:
            workspaces = ({also_in: "member"} if also_in else {}) | TOKENS[user]
            role = "admin" if user == ADMIN else "member"
            self._people[user, also_in] = self.platform.person(user, role=role, workspaces=workspaces)
        return self._people[user, also_in]

    def sign_out(self, user):
        self._people = {key: person for key, person in self._people.items() if key[0] != user}

    def org_key(self):
        self._key = self._key or self.platform.bearer(
            self.person(ADMIN)("POST", "/v1/org/keys", {"name": "crm"})["key"]
        )
        return self._key

    def described(self, chat):
        self.world.vouched.add((chat.user, chat.workspace))
        return {
            "id": chat.id,
            "visibility": chat.visibility,
            "surface": chat.surface,
            "project": chat.project and {"id": chat.project, "mode": self.world.mode(chat.project)},
            "agent_id": chat.agent,
            "workspace_id": chat.workspace,
            "branched_from_other": chat.branched,
        }

    def ask(self, chat, path, **body):
        return self.platform.assistant(chat.user).request("POST", path, body | {"chat": self.described(chat)})

    def new_statement(self, author, chat=None):
        number, place = next(self._numbers) * 7919, len(self.world.statements)
        marker = "".join(_SYLLABLES[number // 65**digit % 65] for digit in range(3)).capitalize() + "wick"
        text = _FRAMES[(place + place // len(_GOODS)) % len(_FRAMES)].format(_GOODS[place % len(_GOODS)], marker)
        statement = Statement(marker, text, author, chat, reviewable=self.world.settings["admin_review"])
        statement.history.append(statement)
        self.world.statements.append(statement)
        return statement

    def stored(self, statement, memory, homes, status):
        """Checks that the product put it where, and in the state that, the rules allow."""
        assert homes, f"LEAK: {statement} was taken where memory is off"
        if statement.marker not in memory["text"]:
            return self.merged(statement, homes, status)
        assert home_of(memory) in homes, f"LEAK: {statement} went to {home_of(memory)}, not one of {homes}"
        assert memory["status"] == status, f"{statement} is {memory['status']}, not {status}"
        statement.id, statement.homes, statement.status = memory["id"], (home_of(memory),), status
        statement.title = memory["subject"]["title"]
        self.tally[f"stored {memory['scope']}"] += 1
        if memory["would_replace"] or any(step["type"] == "updated" for step in memory.get("steps", ())):
            self.merged(statement, statement.homes, status)

    def merged(self, statement, homes, status):
        """Whether one statement repeats or replaces another is a judgement. Neither may leak, but either may go."""
        statement.homes, statement.status = homes, status
        self.tally["merged"] += 1
        for other in self.world.statements:
            if any((home.scope, home.owner) == (h.scope, h.owner) for home in other.homes for h in homes):
                other.certain = False

    def check(self, path, answer, verdict, *, shown=None, status="kept", expected=None):
        """No marker anywhere in the answer that the reader may not see, and none missing that they must.

        `shown` is the part that lists memories of `status`. `expected` narrows what must be there, as a query does.
        """
        known = {statement.marker: statement for statement in self.world.statements}
        for marker in markers_in(answer):
            assert marker in known, f"LEAK by {path}: {marker} is another organization's"
            assert verdict(known[marker]), f"LEAK by {path}: {known[marker]} in {answer}"
        listed = markers_in(answer if shown is None else shown)
        for statement in map(known.get, listed if status else ()):
            in_status = statement.status == status or (
                not statement.certain and statement.status in ("kept", "superseded")
            )
            assert in_status, f"RESURRECTION by {path}: {statement} shown as {status}"
        for statement in self.world.statements if expected is None else expected:
            if verdict(statement) == MUST and status in (None, statement.status):
                assert statement.marker in listed, f"MISSING from {path}: {statement} in {answer}"
                self.tally[f"seen by {path}"] += 1
            elif not verdict(statement) and (statement.id or statement.turn):
                self.tally[f"withheld by {path}"] += 1
