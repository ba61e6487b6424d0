"""What conversations have in common, whoever exported them."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

from notewell.gateway.importing.items import Found, Item, Skip
from notewell.shared.fields import storable
from notewell.shared.ids import derived
from notewell.shared.text.words import sentences
from notewell.shared.transfer import LeftOut

# A longer one is mostly a pasted document, and reading it all would hold up live turns.
LONGEST_MESSAGE = 8000
_LONGEST_PREVIOUS = 1000


def branch_to(leaf: str, nodes: Mapping[str, Any], parent_of: Callable[[Any], str]) -> list[Any]:
    """The chat as the person last saw it. Edited and retried messages hang on other branches."""
    path: dict[str, Any] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = parent_of(nodes[leaf])
    return list(reversed(path.values()))


def own_messages(where: str, chat_id: str, said: Iterable[tuple[str, datetime | None]], at: datetime | None) -> Found:
    """`at` dates the messages that have no time, until one does."""
    chat, previous = derived("imported-chat", str(storable(chat_id)) or where), None
    for number, (text, said_at) in enumerate(said, start=1):
        place, at, text = f"{where}, message {number}", said_at or at, text.strip()
        if len(text) > LONGEST_MESSAGE:
            yield Skip(place, LeftOut.TOO_LONG, f"Only its first {LONGEST_MESSAGE:,} characters were read.")
            # Half a sentence could say the opposite of the whole.
            whole = sentences(text[:LONGEST_MESSAGE])[:-1]
            text = text[: whole[-1][1]] if whole else ""
        if text:
            yield Item(where=place, text=text, said_at=at, chat=chat, previous=previous)
        previous = text if 0 < len(text) <= _LONGEST_PREVIOUS else None
