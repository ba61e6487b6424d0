"""Reads what the embedder learns from, which is model-written and model-labelled.

`queries/` holds memories with searches, `languages/` the same across languages, `requests/` memories with the chat
messages that call for them, and `chats/` past messages with later questions.

A line is a text and then the queries that should find it, split by " | ". A line that starts with "? " holds queries
that should find nothing. "@" stands for a person's name and "%" for a company's.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from training.corpus import parse_pairs, read

_NAMES = {
    "@": "Amara,Bjorn,Carmen,Dev,Elena Rossi,Farid,Grace,Hiro,Ines,Jamal Carter,Katya,Liam,Mei,Nadia Haddad,Omar,Paula,"
    "Quentin,Rosa,Sanjay,Tess Okafor,Uma,Victor,Wei Zhang,Ximena,Yusuf,Zoe,Anders Berg,Bea,Chidi,Dora,Emil,Fatima,"
    "George,Hana Novak,Ivan,Julia,Kwame,Lena,Marco,Nils,Olga,Pedro Alves,Ruth,Sofia,Tom,Anika,Ben Walsh,Chloe",
    "%": "Norvane,Acme Foods,Tellurix,Bluepeak,Corvid Labs,Halden Group,Ostrava Steel,Pinewood,Quillon,Redfern,Solvay,"
    "Umbra,Westgate,Zentis",
}
_FILLINGS = 3
# Every line of `roles.txt` answers all of these.
_ABOUT_A_ROLE = (
    "@'s role",
    "@'s job",
    "@'s duties",
    "@'s job title",
    "@'s position",
    "who is @",
    "what does @ do",
    "what does @ handle",
    "what is @ responsible for",
    "what is @ in charge of",
)


@dataclass(frozen=True)
class Entry:
    memory: str | None
    queries: tuple[str, ...]
    # Entries of one file do not answer each other's queries. Those of different files may.
    file: str
    line: str
    also_answers: tuple[str, ...] = ()


def _without(mark: str, query: str) -> str:
    """Search asks again without a name, to see how much of a match is owed to the name alone."""
    return " ".join(word for word in query.split() if mark not in word)


def _line_entries(line: str, file: str, rng: random.Random) -> Iterator[Entry]:
    memory, *queries = line.split(" | ")
    if line.startswith("? "):
        yield Entry(None, (memory[2:], *queries), file, line)
    elif mark := next((mark for mark in _NAMES if mark in line), ""):
        general = _ABOUT_A_ROLE if file == "roles" else ()
        for name in rng.sample(_NAMES[mark].split(","), _FILLINGS):
            asked = [*queries, *rng.sample(general, len(general) // 5)]
            named = [query.replace(mark, name) for query in asked if mark in query or rng.random() < 0.5]
            nameless = [_without(mark, query) for query in asked if mark in query and rng.random() < 0.6]
            also = tuple(form for query in general for form in (query.replace(mark, name), _without(mark, query)))
            yield Entry(memory.replace(mark, name), (*named, *nameless), file, line, also)
    else:
        yield Entry(memory, tuple(queries), file, line)


def entries(rng: random.Random, folder: str = "queries") -> Iterator[Entry]:
    for file in sorted((Path(__file__).parent / folder).glob("*.txt")):
        for line in file.read_text("utf-8").splitlines():
            yield from _line_entries(line, file.stem, rng)


def entries_from_pairs() -> Iterator[Entry]:
    """The tagger's corpus names many statements, as a request to forget one would."""
    for pairs in read("pairs", parse_pairs):
        named = tuple(pair.later for pair in pairs if pair.sign == "!")
        yield Entry(pairs[0].stored, named[:1], "pairs", pairs[0].stored)
