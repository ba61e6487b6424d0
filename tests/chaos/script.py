"""What the people say and do: the same for a given seed, with one outcome whatever the timing."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

ORGS = [f"org-{number}" for number in range(5)]
# Said only by people who are erased later.
ERASED_WORD = "Zorblatt"
# Far ahead, so that no promise falls due during a run.
_START = datetime(2087, 3, 10, 9, tzinfo=UTC)
_CITIES = ["Leeds", "Porto", "Osaka", "Tallinn", "Quito"]
_NAMES = ["Imogen Vale", "Tomas Reyes", "Priya Nair", "Jonas Falk"]
_TOOLS = ["Jira", "Linear", "Asana"]
_SMALL_TALK = ["Thanks!", "What is a median?", "Good morning", "How far is Mars?", "Define latency.", "What is 12 x 9?"]
# Each with how often it is said.
_SAYINGS = [
    (lambda pick: pick(_SMALL_TALK), 72),
    (lambda pick: f"I work in the {pick(_CITIES)} office.", 6),
    (lambda pick: f"My manager is {pick(_NAMES)}.", 6),
    (lambda pick: f"My team tracks its work in {pick(_TOOLS)}.", 4),
    (lambda pick: f"I prefer {pick(['short', 'detailed'])} answers.", 3),
    (lambda pick: f"I'll send {pick(_NAMES)} the quote on Friday.", 4),
    (lambda pick: "Please forget who my manager is.", 3),
    (lambda pick: "I have asthma, so I prefer indoor venues.", 2),
]


@dataclass(frozen=True)
class Person:
    org: str
    id: str


@dataclass(frozen=True)
class Action:
    """`kind` is turn, erase, return (memory on again) or commitment."""

    kind: str
    person: Person
    body: dict | None = None


@dataclass(frozen=True)
class Script:
    actions: list[Action]
    erased: set[Person]

    @property
    def turns(self):
        return [action for action in self.actions if action.kind == "turn"]


def _turn(person, number, text):
    body = {
        "id": f"turn-{number}",
        "org_id": person.org,
        "user": {"id": person.id},
        "chat": {"id": f"{person.id}-chat-{number // 4000}", "visibility": "private"},
        "at": (_START + timedelta(seconds=number)).isoformat(),
        "messages": [{"role": "user", "content": text}, {"role": "assistant", "content": "Okay."}],
    }
    return Action("turn", person, body)


def _commitment(number):
    """With an owner of its own, since these travel apart from turns. Every other one is due, and reminds at once."""
    owner, is_due = Person(ORGS[number % len(ORGS)], f"owner-{number}"), number % 2 == 0
    due_at = "2020-01-01T09:00:00Z" if is_due else "2090-01-01T09:00:00Z"
    events = [{"type": "commitment.made", "owner_id": owner.id, "text": "Send the renewal quote", "due_at": due_at}]
    if not is_due:
        events += [{"type": "commitment.rescheduled", "due_at": "2091-01-01T09:00:00Z"}, {"type": "commitment.done"}]
    named = {"org_id": owner.org, "ref": f"ref-{number}"}
    return [Action("commitment", owner, named | {"id": f"event-{number}-{n}"} | e) for n, e in enumerate(events)]


def write_script(turns, people, seed):
    chance = random.Random(seed)
    everyone = [Person(ORGS[number % len(ORGS)], f"person-{number}") for number in range(people)]
    erased = chance.sample(everyone, max(2, people // 10))
    erase_at = dict(zip(chance.sample(range(turns // 3, turns * 3 // 4), len(erased)), erased, strict=True))
    # Half turn memory on again, and say nothing until then. The others talk on with it off.
    return_at = {number + turns // 8: person for number, person in list(erase_at.items())[::2]}
    sayings, weights = zip(*_SAYINGS, strict=True)
    doomed, speakers, actions = set(erased), list(everyone), []
    for number in range(turns):
        person, text = chance.choice(speakers), chance.choices(sayings, weights)[0](chance.choice)
        # An erasure follows hard on a turn, which is then still in flight.
        person = erase_at.get(number, person)
        if person in doomed and (number in erase_at or chance.random() < 0.3):
            text = f"I lead the {ERASED_WORD} project."
        actions.append(_turn(person, number, text))
        if number in erase_at:
            actions.append(Action("erase", person))
            if person in return_at.values():
                doomed.remove(person)
                speakers.remove(person)
        if number in return_at:
            actions.append(Action("return", return_at[number]))
            speakers.append(return_at[number])
        if number % max(40, turns // 100) == 0:
            actions += _commitment(number // max(40, turns // 100))
    return Script(actions, set(erased))
