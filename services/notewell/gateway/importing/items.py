"""What every format is read into: the person's words to judge, and notes of what was left out."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, TypeAdapter

from notewell.shared.events.pipeline import Restored
from notewell.shared.fields import Moment, Text
from notewell.shared.memory import LONGEST_MEMORY, SHORTEST_MEMORY, Kind
from notewell.shared.text.words import sentences
from notewell.shared.transfer import LeftOut

_TIME, _MOMENT = TypeAdapter(datetime), TypeAdapter[datetime](Moment)


class Exported(BaseModel):
    """The rest of a memory from a Notewell export. Its links are still the export's own ids."""

    id: UUID
    kind: Kind
    due_at: Moment | None
    restored: Restored

    @property
    def points_at(self) -> UUID | None:
        return self.restored.replaced_by or self.restored.would_replace


class Item(BaseModel):
    """A listed memory, or with `chat` a message to learn from."""

    where: str
    text: Text
    said_at: datetime | None = None
    chat: UUID | None = None
    # The person's message before this one, which may say who "she" is.
    previous: Text | None = None
    exported: Exported | None = None


@dataclass(frozen=True)
class Skip:
    where: str
    reason: LeftOut
    # Fixed words only: a report never quotes the upload.
    detail: str


Found = Iterator[Item | Skip]


class Unreadable(Exception):
    """A file, or the rest of one, cannot be read. The message says why and quotes nothing."""


def moment_of(value: object) -> datetime | None:
    """From Unix seconds or ISO 8601. A time that cannot be right is no reason to lose the words."""
    with suppress(ValueError, OverflowError):
        moment = _TIME.validate_python(value or None)
        return _MOMENT.validate_python(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return None


def object_in(value: object, name: str) -> dict[str, Any]:
    """Exports leave out or null almost any field."""
    return inner if isinstance(value, dict) and isinstance(inner := value.get(name), dict) else {}


def list_in(value: object, name: str) -> list[Any]:
    return inner if isinstance(value, dict) and isinstance(inner := value.get(name), list) else []


def text_in(value: object, name: str) -> str:
    return inner if isinstance(value, dict) and isinstance(inner := value.get(name), str) else ""


def entries(where: str, text: str, said_at: datetime | None, *, is_prose: bool = False) -> Found:
    """One memory, or one for each sentence of prose and of what is too long for one."""
    text = " ".join(text.split())
    parts = [text[start:end] for start, end in sentences(text)] if is_prose or len(text) > LONGEST_MEMORY else [text]
    for part in parts:
        item = Item(where=where, text=part, said_at=said_at)
        if len(item.text) > LONGEST_MEMORY:
            yield Skip(where, LeftOut.TOO_LONG, f"A sentence is over {LONGEST_MEMORY} characters.")
        elif len(item.text) < SHORTEST_MEMORY:
            yield Skip(where, LeftOut.NOT_A_MEMORY, f"It is under {SHORTEST_MEMORY} characters.")
        else:
            yield item
