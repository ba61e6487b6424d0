"""Draws what the embedder learns from in one step: a small store, and queries that it does and does not answer."""

import random
from collections import defaultdict
from dataclasses import dataclass

from training.corpus import parse_message, read
from training.queries import Entry, entries, entries_from_pairs

_SHARE_OF_CHATS = 0.36
# A store is drawn from two files, so that half of a text's rivals are on its own topic.
_MEMORIES_FROM_A_FILE, _MESSAGES_FROM_A_FILE, _FROM_PAIRS = 24, 16, 3
_QUERIES_FOR_EACH, _UNANSWERED, _IDLE, _BYSTANDERS = 2, 6, 8, 4
_LONGEST_MESSAGE = 140

# A file's lines, each with the entries that it was filled into.
Lines = list[list[Entry]]


@dataclass(frozen=True)
class Lesson:
    stored: list[str]
    queries: list[str]
    # The position of each query's text in `stored`, or -1 for none.
    answers: list[int]
    # Memory search must find nothing when nothing answers. Past-chat search only ranks.
    abstains: bool
    # Messages of every kind and language, whose vectors should stay as they are.
    bystanders: list[str]


def _files(every: list[Entry]) -> dict[str, Lines]:
    files: defaultdict[str, defaultdict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in every:
        if entry.memory and entry.queries:
            files[entry.file][entry.line].append(entry)
    return {file: list(lines.values()) for file, lines in files.items()}


class Lessons:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        searched = [entry for folder in ("queries", "languages", "requests") for entry in entries(rng, folder)]
        memories = _files(searched)
        # Every line of this file answers the same general queries, so a store gets only one.
        self._roles, self._pairs = memories.pop("roles"), _files(list(entries_from_pairs()))["pairs"]
        self._memories, self._chats = list(memories.values()), list(_files(list(entries(rng, "chats"))).values())
        self._unanswered = [query for entry in searched if not entry.memory for query in entry.queries]
        messages = [message for message in read("spans", parse_message) if len(message.text) < _LONGEST_MESSAGE]
        self._messages = [message.text for message in messages]
        # Context searches with each new message, and most of them call for no memory.
        self._idle = [message.text for message in messages if not message.labels and not message.assistant]

    def draw(self) -> Lesson:
        rng = self._rng
        if abstains := rng.random() > _SHARE_OF_CHATS:
            lines = self._from_two_of(self._memories, _MEMORIES_FROM_A_FILE)
            lines += [rng.choice(self._roles), *rng.sample(self._pairs, _FROM_PAIRS)]
        else:
            lines = self._from_two_of(self._chats, _MESSAGES_FROM_A_FILE)
        stored = [rng.choice(fillings) for fillings in lines]
        asked = [
            (query, position)
            for position, entry in enumerate(stored)
            for query in rng.sample(entry.queries, min(_QUERIES_FOR_EACH, len(entry.queries)))
        ]
        if abstains:
            unanswered = rng.sample(self._unanswered, _UNANSWERED) + rng.sample(self._idle, _IDLE)
            asked += [(query, -1) for query in unanswered]
        return Lesson(
            [str(entry.memory) for entry in stored],
            [query for query, _ in asked],
            [position for _, position in asked],
            abstains,
            rng.sample(self._messages, _BYSTANDERS),
        )

    def _from_two_of(self, files: list[Lines], most: int) -> Lines:
        first, second = self._rng.choices(files, [len(lines) for lines in files], k=2)
        shares = [(first, 2 * most)] if first is second else [(first, most), (second, most)]
        return [line for lines, count in shares for line in self._rng.sample(lines, min(count, len(lines)))]
